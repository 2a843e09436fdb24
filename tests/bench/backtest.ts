// Backtests beside bt, a Python package, and what the largest ones do to other requests.
import { execFileSync, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { httpClient } from "../../functions/cli/client.ts";
import { listenOnLoopback } from "../../functions/net/loopback.ts";
import { dateOf } from "../../functions/plugins/market/calendar.ts";
import { tradingDays, walk, writePrices, yahooHistory } from "../backtest/prices.ts";
import { benchEnv } from "./bullpen-setup.ts";
import { elapsedMs, median, percentile, rounded, scratch, sized } from "./measure.ts";
import { startDesk } from "./stage.ts";

const RANGE = { from: "2001-01-02", to: "2021-03-31" };
const PORTFOLIOS: Record<string, number>[] = [{ SPY: 1 }, { SPY: 0.4, IWM: 0.2, AAPL: 0.2, BAC: 0.2 }];
const WARM_UP_ROUNDS = 5;
const ROUNDS = sized(15, 5);
const RECORDED = resolve(
  process.env.BULLPEN_TEST_DATA ?? join(import.meta.dirname, "../../../shared/data"),
  "market-long",
);

const requestFor = (weights: Record<string, number>) => ({
  targets: Object.entries(weights).map(([symbol, weight]) => ({ symbol, weight })),
  ...RANGE,
  rebalance: "monthly",
});

export async function backtest(): Promise<void> {
  await besideBt();
  await underLoad();
}

function madeUpPrices(stack: AsyncDisposableStack, symbols: readonly string[]): string {
  const dates = tradingDays(RANGE.from, RANGE.to);
  const rows = symbols.map((symbol, seed) => [symbol, walk(seed, dates, { "2010-06-07": 2 })]);
  return writePrices(stack.use(scratch()).path, Object.fromEntries(rows));
}

/** Yahoo on loopback, with the same history for every symbol. */
async function startProvider(stack: AsyncDisposableStack): Promise<string> {
  const body = Buffer.from(
    JSON.stringify(yahooHistory(walk(1, tradingDays(RANGE.from, dateOf(Date.now()))))),
  );
  const provider = createServer((_, response) => response.end(body));
  stack.defer(() => provider.close().closeAllConnections());
  return `http://${(await listenOnLoopback(provider)).host}`;
}

async function startServer(stack: AsyncDisposableStack, market: string) {
  // No model is asked, so one address on loopback stands for it and for every price provider.
  const provider = await startProvider(stack);
  const env = {
    ...benchEnv(provider, stack.use(scratch()).path),
    YAHOO_BASE_URL: provider,
    COINBASE_BASE_URL: provider,
    BULLPEN_MARKET: market,
  };
  const { server, url } = await startDesk(stack, env);
  return { server, call: httpClient(url, env.BULLPEN_TOKEN) };
}

/** `BENCH_PYTHON` names a Python that has bt. Without it, bt is installed in a folder that is then removed. */
function startBt(stack: AsyncDisposableStack, prices: string) {
  let python = process.env.BENCH_PYTHON ?? "";
  if (!python) {
    const { path } = stack.use(scratch());
    execFileSync("python3", ["-m", "venv", path]);
    python = join(path, "bin/python");
    execFileSync(python, ["-m", "pip", "install", "--quiet", "--no-compile", "bt==1.4.1"]);
  }
  const script = join(import.meta.dirname, "backtest/peer.py");
  const peer = spawn(python, [script, prices, RANGE.from, RANGE.to], { stdio: ["pipe", "pipe", "inherit"] });
  stack.defer(() => void peer.stdin.end());
  const lines = createInterface(peer.stdout)[Symbol.asyncIterator]();
  return async (weights: object): Promise<Record<"cpuMs" | "value" | "drawdown", number>> => {
    peer.stdin.write(`${JSON.stringify(weights)}\n`);
    return JSON.parse((await lines.next()).value!);
  };
}

/** Both have read their prices already. Bullpen's time is the whole server's, for a request through HTTP. */
async function besideBt(): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const prices = existsSync(RECORDED) ? RECORDED : madeUpPrices(stack, ["SPY", "IWM", "AAPL", "BAC"]);
  if (prices !== RECORDED)
    console.log("There are no recordings (BULLPEN_TEST_DATA), so the prices are made up.");
  const runBt = startBt(stack, prices);
  const { server, call } = await startServer(stack, prices);
  const table = [];
  for (const weights of PORTFOLIOS) {
    const rounds = [];
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
      let ours: any;
      const cpuMs = await server.cpuMsOf(async () => (ours = await call("Backtest", requestFor(weights))));
      rounds.push({ ours, cpuMs, theirs: await runBt(weights) });
    }
    const measured = rounds.slice(WARM_UP_ROUNDS);
    const [ourMs, theirMs] = [
      median(measured.map(({ cpuMs }) => cpuMs)),
      median(measured.map(({ theirs }) => theirs.cpuMs)),
    ];
    const { ours, theirs, cpuMs: firstMs } = rounds[0]!;
    table.push({
      symbols: Object.keys(weights).join(" "),
      "final value": Number(ours.final_value),
      "bt's": rounded(theirs.value),
      "drawdown %": rounded(ours.max_drawdown * 100),
      "bt's %": rounded(theirs.drawdown * 100),
      "CPU ms": rounded(ourMs, 1),
      "bt's ms": rounded(theirMs, 1),
      "times less": rounded(theirMs / ourMs, 1),
      "first run, with reading files, ms": Math.round(firstMs),
    });
  }
  console.table(table);
}

/** Another caller asks for an account every few milliseconds, while a new server does the work. */
async function underLoad(): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const tickers = Array.from(
    { length: 200 },
    (_, index) => `T${String.fromCharCode(65 + index / 26, 65 + (index % 26))}`,
  );
  const fifty = tickers.slice(0, 50);
  const request = requestFor(Object.fromEntries(fifty.map((symbol) => [symbol, 0.02])));
  const files = await startServer(stack, madeUpPrices(stack, ["SPY", ...fifty]));
  const simulated = await startServer(stack, "simulated");
  const live = await startServer(stack, "live");
  await simulated.call("ImportPositions", {
    account: "wide",
    csv: tickers.map((one) => `${one} 10`).join("\n"),
  });
  const cases = [
    ["50 symbols, reading the files", files, "Backtest", request],
    ["50 symbols, files already read", files, "Backtest", request],
    ["the same with a 200-day average", files, "Backtest", { ...request, rule: "200-day average" }],
    ["50 simulated symbols", simulated, "Backtest", request],
    ["50 live symbols, fetched", live, "Backtest", request],
    ["50 live symbols, stored", live, "Backtest", request],
    ["the risk of 200 holdings", simulated, "GetRisk", { account: "wide" }],
  ] as const;
  const table = [];
  for (const [name, { server, call }, action, body] of cases) {
    await call("GetAccount", {});
    await server.ask("watchStalls");
    const waits: number[] = [];
    let tookMs: number | undefined;
    const work = elapsedMs(() => call(action, body)).then((ms) => (tookMs = ms));
    while (tookMs === undefined) {
      waits.push(await elapsedMs(() => call("GetAccount", {})));
      await Promise.race([work, setTimeout(5)]);
    }
    table.push({
      case: name,
      "took ms": Math.round(tookMs),
      "longest turn, CPU ms": rounded(await server.ask<number>("longestStallMs"), 1),
      "others' median ms": rounded(median(waits), 1),
      "others' longest ms": rounded(percentile(waits, 1), 1),
    });
  }
  console.table(table);
}
