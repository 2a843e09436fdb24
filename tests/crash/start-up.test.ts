import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { BullpenError } from "../../functions/core/errors.ts";
import { taskRecords } from "../../functions/engine/records.ts";
import { SqliteStore } from "../../functions/store/sqlite.ts";
import { scratchFolder } from "../support/platform.ts";
import { startNode } from "../support/process.ts";
import { startServer } from "../support/server.ts";

const HOLD_THE_LOCK = `
  const db = new (require("node:sqlite").DatabaseSync)(process.argv[1]);
  db.exec("BEGIN IMMEDIATE");
  console.log("locked");
  setTimeout(() => db.close(), 300);`;

test("a new database opens while another process is setting it up", async () => {
  const file = join(scratchFolder(), "bullpen.db");
  await startNode(["-e", HOLD_THE_LOCK, file]).printed(/locked/);
  const store = new SqliteStore(file);
  expect(await store.get(taskRecords, "none")).toBeUndefined();
  await store.close();
});

test("a server starts although it cannot take over the leases of dead workers", async () => {
  const store = new SqliteStore(":memory:");
  const query = vi.spyOn(store, "query").mockRejectedValue(new BullpenError("unavailable", "It is locked."));
  const { ask } = await startServer({ store });
  expect(query).toHaveBeenCalledWith(taskRecords, "due", expect.anything());
  query.mockRestore();
  expect(await ask("Trader", "What do I hold?")).toMatchObject({ status: "completed" });
});
