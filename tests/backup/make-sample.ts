// Writes the frozen export that frozen.test.ts imports: node tests/backup/make-sample.ts
// A sample that a release has written is never made again. A change of format gets an `upgrade`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { exportTo } from "../../functions/cli/backup-transfer.ts";
import { startModelStandIn } from "../../functions/demo/model-stand-in.ts";
import { startWebStandIn } from "../../functions/demo/web-stand-in.ts";
import { Archive } from "../../functions/plugins/market/live/archive.ts";
import { oauthKeys } from "../../functions/plugins/oauth/records.ts";
import { createRuntime, operatorClient } from "../../functions/runtime/runtime.ts";
import { serve } from "../../functions/runtime/serve.ts";
import { deskScript } from "../support/desk-script.ts";
import { oauthHost } from "../support/oauth.ts";
import { SAMPLE_FILE, SAMPLE_MARKET, SAMPLE_ORDER, UNFINISHED } from "./sample.ts";

const hasBought = Promise.withResolvers<void>();
const model = await startModelStandIn((turn) => {
  if (turn.message.includes("Remember")) {
    return turn.results.length ? "Noted." : [["save_note", { subject: "Apple", text: "Sales rose." }]];
  }
  if (!turn.message.includes(UNFINISHED) || turn.results.length < 2) return deskScript(turn);
  hasBought.resolve();
  return new Promise(() => {});
});
const web = await startWebStandIn();
const data = mkdtempSync(join(tmpdir(), "bullpen-"));
const env = { ...model.env, ...web.env, ...SAMPLE_MARKET, BULLPEN_DATA: data, BULLPEN_BROWSER: "off" };

// The account starts a week earlier, since only days that have settled get a checkpoint.
const earlier = await createRuntime({
  env: { ...env, BULLPEN_CLOCK: "2026-03-03T16:00:00Z" },
  dispatch() {},
});
await operatorClient(earlier)("PlaceOrder", SAMPLE_ORDER);
await earlier.platform.close();

const { url, runtime } = await serve({ env: { ...env, PORT: "0" } });
const call = operatorClient(runtime);

const { key } = await call<{ key: string }>("CreateKey", { name: "alice" });
await oauthHost(url).signIn(key);
await call("GetDashboardLink");
await call("SetStrategy", { strategy: "Buy what is boring." });
await call("GetValueSeries");
await archivePrices();
await call("PlaceOrder", {
  side: "buy",
  symbol: "NVDA",
  quantity: 1,
  limit_price: 1,
  rationale: "If it falls.",
});
await call("SendMessage", {
  recipient: "Trader",
  message: "Research the news, then buy 1 Amazon",
  wait_seconds: 40,
});
await call("SendMessage", { recipient: "Researcher", message: "Remember Apple.", wait_seconds: 40 });
const weekly = { cron: "0 9 * * 1", time_zone: "Europe/Paris", paused: true };
await call("SetSchedule", { name: "Weekly", recipient: "Trader", message: "Review the account.", ...weekly });
await call("SendMessage", { recipient: "Trader", message: UNFINISHED });
await hasBought.promise;
// ntfy takes a topic's messages at the root.
await call("SetNotifications", { ntfy_url: `${web.addPage("/", "Received.")}sample` });
await call("TestNotifications");
await runtime.stop();
// A private key has no place in a repository, so the test makes its own.
await runtime.platform.store.transact((tx) => tx.delete(oauthKeys, "current"));

rmSync(SAMPLE_FILE, { force: true });
console.log(`Wrote ${await exportTo(SAMPLE_FILE, call)} records to ${SAMPLE_FILE}.`);
rmSync(data, { recursive: true });
process.exit();

/** Only a live market stores what it is told, so a made-up provider fills the archive. */
async function archivePrices(): Promise<void> {
  const date = "2026-03-02";
  const archive = new Archive(runtime.platform, {
    id: "sample",
    prices: async () => new Map(),
    bars: async () => [{ date, open: 49, high: 51, low: 48, close: 50, volume: 1000 }],
    actions: async () =>
      new Map([
        [
          "ACME",
          [
            { kind: "split", date, newShares: 2, oldShares: 1 },
            { kind: "dividend", date, perShare: 0.25 },
          ],
        ],
      ]),
    nameOf: async () => "Acme Corp.",
  });
  await Promise.all([
    archive.bars("ACME", date),
    archive.actions(["ACME"], date),
    archive.name("ACME", true),
  ]);
}
