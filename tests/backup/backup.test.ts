import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { canonicalJson, readExport } from "../../functions/cli/backup-file.ts";
import { exportTo, importFrom } from "../../functions/cli/backup-transfer.ts";
import { type ActionClient, httpClient } from "../../functions/cli/client.ts";
import { stepRecords, taskRecords } from "../../functions/engine/records.ts";
import { scratchFolder } from "../support/platform.ts";
import { bullpen } from "../support/process.ts";
import { gate, startServer, TOKEN } from "../support/server.ts";
import { STORES } from "../support/stores.ts";
import { signedFile } from "./signed-file.ts";

type Server = Awaited<ReturnType<typeof startServer>>;

const STRATEGY = "Café ☕ \u2028 half an emoji \ud83d";
const ORDER = { side: "buy", symbol: "BTC-USD", amount: 100, rationale: "A test." };
const operator = ({ url }: Server) => httpClient(url, TOKEN);
const newFile = () => join(scratchFolder(), "backup.jsonl");
const recordsIn = async (file: string) => (await Array.fromAsync(readExport(file))) as any[];
const sorted = (lines: object[]) => lines.map(canonicalJson).sort();

async function exported(server: Server, call = operator(server)): Promise<string> {
  const file = newFile();
  await exportTo(file, call);
  return file;
}

async function usedServer(env = {}) {
  const server = await startServer({ env });
  await server.ask("Trader", "Buy $500 of bitcoin");
  await server.call("SetStrategy", { strategy: STRATEGY });
  await server.call("PlaceOrder", { ...ORDER, request_id: "first" });
  return server;
}

/** Records near the limit of 1 MiB, so that an export has several pages and an import several batches. */
async function addBulk({ runtime }: Server) {
  const { store } = runtime.platform;
  const step = (await store.scan(taskRecords, { limit: 1 })).records[0]!.smallSteps![0]!;
  for (const id of ["a", "b", "c"]) {
    await store.transact((tx) =>
      tx.put(stepRecords, { ...step, id, brief: "", text: "x".repeat(1_035_000) }),
    );
  }
}

test("the commands copy a data folder to a running server, where keys and request ids still hold", async () => {
  const source = await usedServer();
  const { key } = await source.call("CreateKey", { name: "alice" });
  const target = await startServer();
  await target.call("GetDashboardLink");
  const file = newFile();
  expect(await bullpen(["export", file], { env: source.env })).toMatchObject({ code: 0, stdout: "" });
  expect([statSync(file).mode & 0o777, readdirSync(dirname(file))]).toEqual([0o600, ["backup.jsonl"]]);
  const env = { BULLPEN_URL: target.url, BULLPEN_TOKEN: TOKEN };
  expect((await bullpen(["import", file, "--remote"], { env })).stdout).toMatch(/^Imported \d+ records/);

  await target.call("PlaceOrder", { ...ORDER, request_id: "first" });
  expect(await target.call("ListTransactions")).toEqual(await source.call("ListTransactions"));
  expect(await target.call("GetAccount")).toMatchObject({
    strategy: (await source.call("GetAccount")).strategy,
  });
  expect(await target.call("ListTasks", {}, { key })).toMatchObject({ tasks: [] });
  await expect(exportTo(file, operator(target))).rejects.toThrow("exists already");
  expect((await target.post("ExportRecords", {}, { key })).status).toBe(401);
});

describe.for(STORES)("on $store", ({ missing, settings }) => {
  const storeTest = test.skipIf(missing);

  storeTest("an export shows one moment although trades go on between its pages", async () => {
    const server = await usedServer(await settings());
    await addBulk(server);
    const before = sorted(await recordsIn(await exported(server)));
    let pages = 0;
    const whileTrading: ActionClient = async (action, body) => {
      const page = await operator(server)<any>(action, body);
      pages++;
      await server.call("PlaceOrder", { ...ORDER, request_id: `page${pages}` });
      await server.ask("Trader", "What do I hold?");
      return page;
    };
    expect(sorted(await recordsIn(await exported(server, whileTrading)))).toEqual(before);
    expect(pages).toBeGreaterThan(1);
  });

  storeTest("an import that loses a reply and is run again stores every record as it was", async () => {
    const source = await usedServer();
    await addBulk(source);
    const file = await exported(source);
    const target = await startServer({ env: await settings() });
    let batches = 0;
    const interrupted: ActionClient = async (action, body) => {
      if (action === "ImportRecords") await operator(target)(action, body);
      if (action === "ImportRecords" && ++batches === 2) throw new Error("the line went dead");
      return operator(target)(action, body);
    };
    await expect(importFrom(file, false, interrupted)).rejects.toThrow("the line went dead");
    const { records, storedBefore } = await importFrom(file, false, operator(target));
    expect(storedBefore).toBeGreaterThan(0);
    expect(storedBefore).toBeLessThan(records);
    expect(sorted(await recordsIn(await exported(target)))).toEqual(sorted(await recordsIn(file)));
  });
});

test("an import leaves other data alone unless it is told to replace it", async () => {
  const file = await exported(await usedServer());
  const target = await startServer();
  await target.call("OpenAccount", { account: "mine" });
  await expect(importFrom(file, false, operator(target))).rejects.toThrow(/already holds data \(.*accounts/);
  expect(await target.call("ListTasks")).toMatchObject({ tasks: [] });

  await importFrom(file, true, operator(target));
  expect(sorted(await recordsIn(await exported(target)))).toEqual(sorted(await recordsIn(file)));
  await target.call("SetStrategy", { strategy: "Newer than the file." });
  const again = await importFrom(file, false, operator(target));
  expect(again.storedBefore).toBe(again.records);
  expect(await target.call("GetAccount")).toMatchObject({ strategy: "Newer than the file." });
});

test("a store that is missing or empty gives no export, and an export of nothing replaces nothing", async () => {
  const cwd = scratchFolder();
  const { code, stderr } = await bullpen(["export", "backup.jsonl"], { cwd });
  expect([code, stderr, readdirSync(cwd)]).toEqual([1, expect.stringContaining("There is no store in"), []]);

  const server = await startServer();
  await server.call("GetDashboardLink");
  const file = newFile();
  await expect(exportTo(file, operator(server))).rejects.toThrow("nothing to export");
  expect(readdirSync(dirname(file))).toEqual([]);

  await server.call("SetStrategy", { strategy: "Still here." });
  const signIns = (await recordsIn(await exported(server))).filter(
    ({ collection }) => collection === "signIns",
  );
  for (const records of [[], signIns]) {
    writeFileSync(file, signedFile(records));
    await expect(importFrom(file, true, operator(server))).rejects.toThrow("export of an empty store");
  }
  expect(await server.call("GetAccount")).toMatchObject({ strategy: "Still here." });
});

test("--replace first saves what it erases, and erases nothing if it cannot", async () => {
  const server = await startServer();
  const strategy = async () => (await server.call("GetAccount")).strategy;
  await server.call("SetStrategy", { strategy: "Older." });
  const file = await exported(server);
  await server.call("SetStrategy", { strategy: "Newer." });
  const saveTo = join(scratchFolder(), "missing", "saved.jsonl");
  await expect(importFrom(file, true, operator(server), { saveTo })).rejects.toThrow(
    /Nothing was erased.*--save-to/,
  );
  expect(await strategy()).toBe("Newer.");

  const { stderr } = await bullpen(["import", file, "--replace"], { env: server.env });
  expect(await strategy()).toBe("Older.");
  const saved = /records in (\S+), before erasing/.exec(stderr)![1]!;
  expect([dirname(saved), statSync(saved).mode & 0o777]).toEqual([dirname(file), 0o600]);
  await importFrom(saved, true, operator(server));
  expect(await strategy()).toBe("Newer.");
});

test("an account that is opened during an import is not overwritten", async () => {
  const file = await exported(await usedServer());
  const target = await startServer();
  const disturbed: ActionClient = async (action, body) => {
    if (action === "ImportRecords") await target.call("SetStrategy", { strategy: "Meanwhile." });
    return operator(target)(action, body);
  };
  await expect(importFrom(file, false, disturbed)).rejects.toThrow("was used during the import");
  expect(await target.call("GetAccount")).toMatchObject({ strategy: "Meanwhile." });
});

test("a task that was running comes last in the file, and goes on after the import", async () => {
  const model = gate();
  const source = await startServer({
    env: { BULLPEN_LEASE_SECONDS: "1" },
    script: () => model.pass().then(() => "Too late."),
  });
  const { task_id } = await source.call("SendMessage", {
    recipient: "Trader",
    message: "Buy $500 of bitcoin",
  });
  await model.reached;
  const file = await exported(source);
  model.open();
  expect((await recordsIn(file)).at(-1)).toMatchObject({ collection: "tasks", record: { id: task_id } });
  const target = await startServer();
  await importFrom(file, false, operator(target));
  expect(await target.call("GetResponse", { task_id })).toMatchObject({ status: "completed", trades: [{}] });
});

test("a file that is not whole or not understood is refused before anything is erased", async () => {
  const server = await usedServer();
  const good = await exported(server);
  const text = readFileSync(good, "utf8");
  const lines = text.trimEnd().split("\n");
  const records = await recordsIn(good);
  const last = records.at(-1);
  const cases: [string, string][] = [
    ["", "is empty"],
    ["symbol,quantity\n", "does not start as"],
    [text.slice(0, -200), "damaged or cut short"],
    [lines.slice(0, -1).join("\n"), "last line is missing"],
    [lines.toSpliced(2, 1).join("\n"), `has ${records.length - 1} records`],
    [text.replace("A test.", "A jest."), "checksum"],
    [text + text, "goes on after the end"],
    [text.replace('"format":1', '"format":2'), "has export format 2"],
    [signedFile([...records, { ...last, version: 99 }]), `${last.collection} has format 99`],
    [signedFile([...records, { ...last, collection: "wishes" }]), 'no collection "wishes"'],
    [signedFile([...records, { ...last, record: { id: "x" } }]), "is not valid"],
  ];
  for (const [content, cause] of cases) {
    const file = newFile();
    writeFileSync(file, content);
    await expect(importFrom(file, true, operator(server))).rejects.toThrow(cause);
  }
  await expect(importFrom(newFile(), true, operator(server))).rejects.toThrow("ENOENT");
  expect(await recordsIn(await exported(server))).toEqual(records);

  const savedAgain = newFile();
  writeFileSync(
    savedAgain,
    `\ufeff${lines.map((line) => canonicalJson(JSON.parse(line))).join("\r\n")}\r\n\r\n`,
    "utf16le",
  );
  expect(await recordsIn(savedAgain)).toEqual(records);
});
