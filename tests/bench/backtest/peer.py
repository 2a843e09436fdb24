"""Runs a monthly rebalance in bt for each line of weights on stdin, and prints its result and CPU time."""
import json
import sys
import time

import bt
import pandas as pd

folder, start, end = sys.argv[1:]


def adjusted_closes(symbol):
    rows = pd.read_csv(f"{folder}/{symbol}.csv", index_col="date", parse_dates=True).loc[start:end]
    growth = (rows.close + rows.dividend.fillna(0)) * rows.split.fillna(1) / rows.close.shift()
    return growth.fillna(1).cumprod() * rows.close.iloc[0]


for line in sys.stdin:
    weights = json.loads(line)
    prices = pd.DataFrame({symbol: adjusted_closes(symbol) for symbol in weights}).dropna()
    before = time.process_time()
    steps = [bt.algos.RunMonthly(), bt.algos.WeighSpecified(**weights), bt.algos.Rebalance()]
    test = bt.Backtest(
        bt.Strategy("plan", steps),
        prices,
        initial_capital=10_000,
        commissions=lambda quantity, price: abs(quantity) * price * 0.002,
        integer_positions=False,
    )
    test.run()
    cpu_ms = (time.process_time() - before) * 1000
    result = {"cpuMs": cpu_ms, "value": test.strategy.values.iloc[-1], "drawdown": test.stats.max_drawdown}
    print(json.dumps(result), flush=True)
