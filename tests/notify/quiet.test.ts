import { expect, test } from "vitest";
import type { ScriptedReply } from "../../functions/demo/model-stand-in.ts";
import { order, playing } from "../support/scripts.ts";
import { startHookedDesk } from "./desk.ts";

const NOTHING = "Nothing to report.";
const quote = (symbol: string): ScriptedReply => [["get_quote", { symbol }]];
const ASK: ScriptedReply = [["researcher", { message: "Look." }]];
const NOTE: ScriptedReply = [["save_note", { subject: "Apple", text: "It is quiet." }]];
const REFUSAL = { status: 400, body: { error: { message: "No." } } };

test.each<[string, number, Record<string, ScriptedReply[]>]>([
  ["has nothing to report", 0, { Trader: [quote("AAPL"), "**NOTHING TO REPORT**"] }],
  ["mended a wrong call", 0, { Trader: [quote("APPL"), quote("AAPL"), NOTHING] }],
  ["only asked another agent", 0, { Trader: [ASK, NOTHING], Researcher: [quote("AAPL"), "Calm."] }],
  ["says more", 1, { Trader: ["Nothing to report on KO, but AAPL fell."] }],
  ["could not check", 1, { Trader: [quote("APPL"), NOTHING] }],
  ["traded", 1, { Trader: [[order("buy", "AAPL", "1")], NOTHING] }],
  ["had a part that failed", 1, { Trader: [ASK, NOTHING], Researcher: [REFUSAL] }],
  ["had a part that wrote with no receipt", 1, { Trader: [ASK, NOTHING], Researcher: [NOTE, "Calm."] }],
])("a scheduled run that %s sends %i notices", async (_, notices, moves) => {
  const { call, set, tick, posts, model } = await startHookedDesk({ script: playing(moves) });
  await set({ events: ["task.ended"] });
  const timing = { once_at: "2027-01-04T16:00", time_zone: "UTC" };
  await call("SetSchedule", { recipient: "Trader", message: "Tell me if it is odd.", ...timing });
  await tick("2027-01-04T16:00:00Z");
  const [{ last_task_id }] = (await call("ListSchedules")).schedules;
  expect((await call("GetResponse", { task_id: last_task_id })).status).toBe("completed");
  await tick();
  expect(posts).toHaveLength(notices);
  for (const { agent, request } of model.turns)
    expect(JSON.stringify(request.input).includes("started by itself")).toBe(agent === "Trader");
});
