import type { Script } from "../../functions/demo/model-stand-in.ts";
import { startServerAt } from "./background.ts";
import { deskScript } from "./desk-script.ts";
import { keyFor } from "./keys.ts";
import { oauthHost } from "./oauth.ts";
import { startReceiver } from "./receiver.ts";
import { gate } from "./server.ts";

/** Is in every text that Alice writes. */
export const HER_WORDS = "alice-wrote-this";

/** A server on which Alice has something of every kind, and a task that runs until the test ends. */
export async function serverWithBusyAlice(env: Record<string, string> = {}) {
  const model = gate();
  const script: Script = async (turn) => {
    if (turn.message.includes("Take your time")) await model.pass();
    if (turn.message.includes("Note this") && turn.results.length === 0)
      return [["save_note", { subject: "Her note", text: HER_WORDS }]];
    return turn.agent === "Researcher" ? "The news is good." : deskScript(turn);
  };
  const receiver = await startReceiver();
  const server = await startServerAt("2027-01-05T16:00:00Z", {
    script,
    env: { ...env, BULLPEN_FETCH_ALLOW: receiver.host },
  });
  const alice = { ...(await keyFor(server, "alice")), conversation: "her-chat" };
  const account = "her-savings";
  const call = (action: string, body: object = {}) => server.call(action, body, alice);
  const send = (recipient: string, message: string, wait_seconds: number) =>
    call("SendMessage", { recipient, message: `${message} ${HER_WORDS}`, account, wait_seconds });
  const order = { side: "buy", symbol: "AAPL", quantity: 1, rationale: HER_WORDS, account };

  await call("OpenAccount", { account, strategy: HER_WORDS });
  await call("PlaceOrder", { ...order, request_id: "her-request" });
  const open = await call("PlaceOrder", { ...order, limit_price: 1 });
  const finished = await send("Trader", "Research Amazon and buy 3 shares.", 40);
  await send("Researcher", "Note this.", 40);
  const schedule = await call("SetSchedule", {
    recipient: "Trader",
    message: HER_WORDS,
    cron: "0 9 * * 1",
    time_zone: "UTC",
    account,
  });
  // An owner's first channel takes a pause to set up, which the stopped clock would never end.
  await server.callAndWake("SetNotifications", { webhook_url: `${receiver.url}/${HER_WORDS}` }, alice);
  await server.callAndWake("SetNotifications", { webhook_url: receiver.url }, await keyFor(server, "bob"));
  await oauthHost(server.url).signIn(alice.key);
  const running = await send("Trader", "Take your time.", 0);
  await model.reached;
  const queued = await send("Trader", "And then this.", 0);

  const hers = {
    account,
    conversation: alice.conversation,
    requestId: "her-request",
    taskIds: [finished.task_id, finished.delegated[0].task_id, running.task_id, queued.task_id] as string[],
    orderId: open.order_id as string,
    scheduleId: schedule.schedule_id as string,
    alertId: (await call("SetAlert", { symbol: "AAPL", below: 1, message: HER_WORDS })).alert_id as string,
    noteId: (await call("ListNotes")).notes[0].note_id as string,
    cursor: (await call("ListTransactions", { account, limit: 1 })).next_cursor as string,
  };
  return { ...server, alice, hers, receiver, releaseModel: model.open };
}
