// What Firestore would bill for GetPerformance on 10,000 trades. The short form counts the same calls on SQLite.
import { deepStrictEqual } from "node:assert";
import { PastClock } from "../../functions/demo/history.ts";
import { ledgerPages } from "../../functions/plugins/trading/ledger/postings.ts";
import { checkpointRecords } from "../../functions/plugins/trading/performance/history.ts";
import { createRuntime, operatorClient } from "../../functions/runtime/runtime.ts";
import type { AnyCollection } from "../../functions/store/collection.ts";
import { SqliteStore } from "../../functions/store/sqlite.ts";
import type { Store } from "../../functions/store/store.ts";
import { metered } from "../support/firestore-bill.ts";
import { benchEnv } from "./bullpen-setup.ts";
import { startFirestore } from "./firestore.ts";
import { isShort, type Target, under } from "./measure.ts";
import { DAYS, fillHistory, NO_HISTORY } from "./wide/history.ts";

const TRADES = 10_000;

export async function ledger(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack();
  const direct: Store = isShort ? new SqliteStore(":memory:") : (await startFirestore())();
  const { store, takeBill } = metered(direct);
  const clock = new PastClock(DAYS);
  const runtime = await createRuntime({
    env: benchEnv("http://127.0.0.1:9", ""),
    store,
    clock,
    dispatch() {},
  });
  stack.defer(() => runtime.platform.close());
  await fillHistory(runtime, clock, { ...NO_HISTORY, trades: TRADES, holdings: 20 });

  async function forget(collection: AnyCollection) {
    const { records } = await direct.scan(collection, { limit: TRADES });
    await direct.transact((tx) => {
      for (const { id } of records) tx.delete(collection, id);
    });
  }
  const cases: Record<string, AnyCollection[]> = {
    "the first": [],
    "the next": [],
    "the first on a ledger without pages": [checkpointRecords, ledgerPages],
  };
  const rows = [];
  let expected: unknown;
  for (const [request, forgotten] of Object.entries(cases)) {
    for (const collection of forgotten) await forget(collection);
    takeBill();
    const { series } = await operatorClient(runtime)<{ series: unknown[] }>("GetPerformance");
    const { reads, writes } = takeBill();
    // The last point is at the latest prices, which move.
    expected ??= series.slice(0, -1);
    deepStrictEqual(series.slice(0, -1), expected);
    rows.push({ request, reads: reads.length, writes: writes.length });
  }
  console.table(rows);
  return [under("Firestore reads for the first GetPerformance on 10,000 trades", rows[0]!.reads, 1000)];
}
