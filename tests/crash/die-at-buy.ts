// The server, on a store that kills the process "before" or "after" the commit of its first trade.
import { ledgerRecords } from "../../functions/plugins/trading/ledger/records.ts";
import { openPlatform } from "../../functions/runtime/open-platform.ts";
import { serve } from "../../functions/runtime/serve.ts";
import { recordsPut } from "./writes.ts";

const { env } = process;
const { store } = await openPlatform({ env });
const transact = store.transact.bind(store);
const dieIf = (moment: string) => moment === process.argv[2] && process.kill(process.pid, "SIGKILL");

store.transact = async (callback, options) => {
  let trades = false;
  const committed = await transact(async (tx) => {
    const result = await callback(tx);
    trades = recordsPut(tx, ledgerRecords).length > 0;
    if (trades) dieIf("before");
    return result;
  }, options);
  if (trades) dieIf("after");
  return committed;
};

console.log(`listening on ${(await serve({ env, store })).url}`);
