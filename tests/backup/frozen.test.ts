import { generateKeyPairSync, randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import desk from "../../functions/agencies/desk/agency.ts";
import { readExport } from "../../functions/cli/backup-file.ts";
import { importFrom } from "../../functions/cli/backup-transfer.ts";
import { httpClient } from "../../functions/cli/client.ts";
import type { RecordLine } from "../../functions/plugins/backup/format.ts";
import { catalogOf } from "../../functions/runtime/catalog.ts";
import { scratchFolder } from "../support/platform.ts";
import { startServer, TOKEN } from "../support/server.ts";
import { SAMPLE_FILE, SAMPLE_MARKET, SAMPLE_ORDER, UNFINISHED } from "./sample.ts";
import { signedFile } from "./signed-file.ts";

/** The frozen export, with the one record that no repository should hold. */
async function sampleRecords(): Promise<RecordLine[]> {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const signing = privateKey.export({ format: "jwk" });
  const record = { id: "current", cookie: randomBytes(32).toString("hex"), signing };
  return [
    { collection: "oauthKeys", version: 1, record },
    ...(await Array.fromAsync(readExport(SAMPLE_FILE))),
  ];
}
const records = await sampleRecords();

test("every collection of the frozen export still exists", () => {
  const sampled = new Set(records.map(({ collection }) => collection));
  expect(sampled.size).toBe(22);
  expect(catalogOf(desk).collections.map(({ name }) => name)).toEqual(expect.arrayContaining([...sampled]));
});

test("an export of the first format still loads, and its unfinished task ends without buying again", async () => {
  const { url, call } = await startServer({ env: SAMPLE_MARKET });
  const file = join(scratchFolder(), "sample.jsonl");
  writeFileSync(file, signedFile(records));
  await importFrom(file, false, httpClient(url, TOKEN));

  expect(await call("GetResponse", { recipient: "Trader" })).toMatchObject({
    message: UNFINISHED,
    status: "completed",
    trades: [{ symbol: "MSFT", quantity: "3" }],
  });
  expect(await call("PlaceOrder", SAMPLE_ORDER)).toMatchObject({ status: "filled" });
  const { holdings, open_orders, strategy } = await call("GetAccount");
  expect(holdings.map(({ symbol, quantity }: any) => `${quantity} ${symbol}`).sort()).toEqual([
    "1 AMZN",
    "2 AAPL",
    "3 MSFT",
  ]);
  expect({ open_orders, strategy }).toMatchObject({
    open_orders: [{ symbol: "NVDA" }],
    strategy: "Buy what is boring.",
  });
  expect((await call("ListTransactions")).transactions).toHaveLength(3);
  expect(await call("ListKeys")).toMatchObject({ keys: [{ name: "alice" }] });
  expect(await call("ListSchedules")).toMatchObject({ schedules: [{ name: "Weekly" }] });
  expect(await call("ListNotes")).toMatchObject({ notes: [{ text: "Sales rose." }] });
  expect((await call("GetNotifications")).deliveries).toContainEqual(
    expect.objectContaining({ event: "test", status: "delivered" }),
  );
  expect(await (await fetch(`${url}/oauth/jwks`)).json()).toMatchObject({
    keys: [{ n: (records[0] as any).record.signing.n }],
  });
});
