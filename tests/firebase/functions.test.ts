import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, beforeAll, describe, expect, onTestFailed, onTestFinished, test } from "vitest";
import { startModelStandIn } from "../../functions/demo/model-stand-in.ts";
import { startWebStandIn } from "../../functions/demo/web-stand-in.ts";
import { createRuntime, operatorClient } from "../../functions/runtime/runtime.ts";
import { TOKEN as DEPLOY_TOKEN, project } from "../deploy/project.ts";
import { REFUSALS, startQueueStandIn } from "../deploy/queue-stand-in.ts";
import { deskScript } from "../support/desk-script.ts";
import { bullpen } from "../support/process.ts";
import { gate, TOKEN } from "../support/server.ts";
import { startFunctions, UPLOAD } from "./emulators.ts";
import { FRAMEWORKS, startInstance } from "./framework.ts";

let stall: ReturnType<typeof gate> | undefined;
const model = await startModelStandIn(async (turn) => {
  if (turn.message.includes("Stall")) await stall?.pass();
  return deskScript(turn);
});
const web = await startWebStandIn();
let api: Awaited<ReturnType<typeof startFunctions>>;

beforeAll(async () => {
  // A developer's own file lies beside firebase.json, and must not become the functions' configuration.
  writeFileSync(join(UPLOAD, ".env"), "PORT=8787\nBULLPEN_MODEL_API=from-the-wrong-file\n");
  api = await startFunctions(UPLOAD, { ...model.env, ...web.env, BULLPEN_MARKET: "simulated" });
});
afterAll(() => Promise.all([api?.stop(), model.close(), web.close()]));

async function finished(task_id: string) {
  onTestFailed(() => console.error(api.log()));
  let task = await api.call("GetResponse", { task_id });
  while (!task.finished_at) task = await api.call("GetResponse", { task_id });
  return task;
}

test("a message goes through the queue to the worker, and comes back with its receipt", async () => {
  const sent = await api.call("SendMessage", {
    recipient: "Trader",
    message: "Research the news, then buy $500 of bitcoin",
  });
  expect(sent.finished_at).toBeFalsy();
  const task = await finished(sent.task_id);
  expect(task).toMatchObject({
    status: "completed",
    trades: [{ side: "buy", symbol: "BTC-USD" }],
    delegated: [{ recipient: "Researcher", status: "completed" }],
  });
  expect(task.sources).not.toHaveLength(0);
  expect((await api.call("GetAccount")).holdings).toMatchObject([{ quantity: task.trades[0].quantity }]);
  expect(api.log()).toMatch(/Finished "europe-west1-worker"|Beginning execution of "europe-west1-worker"/);
  expect(api.log()).not.toMatch(/"severity":"ERROR"|firebase\.json.*(invalid|unknown)/i);
});

/** Stores a task as an instance would that failed to reach Cloud Tasks. */
async function sendUndelivered(message: string, conversation_id?: string): Promise<string> {
  const elsewhere = await createRuntime({ env: { ...api.env, ...api.database }, dispatch() {} });
  onTestFinished(elsewhere.platform.close);
  return (
    await operatorClient(elsewhere)<any>("SendMessage", { recipient: "Trader", message, conversation_id })
  ).task_id;
}

test("the tick delivers a task whose delivery was lost", async () => {
  const task_id = await sendUndelivered("What do I hold?");
  expect(await api.call("GetResponse", { task_id, wait_seconds: 0 })).toMatchObject({ status: "queued" });
  // The emulators have no scheduler.
  expect(await (await startInstance("tick", api.env)).invoke()).toBe(200);
  expect(await finished(task_id)).toMatchObject({ status: "completed" });
});

test.each(Object.entries(FRAMEWORKS))(
  "under %s functions-framework, SIGTERM hands a worker's tasks to the queue, so they end with no tick",
  async (name, framework) => {
    const worker = await startInstance("worker", api.env, framework);
    const taskIds = [
      await sendUndelivered("Stall", `${name} 1`),
      await sendUndelivered("Stall", `${name} 2`),
    ];
    const deliveries = [];
    for (const taskId of taskIds) {
      stall = gate();
      deliveries.push(worker.invoke({ data: { taskId } }).catch(() => "cut off"));
      await Promise.race([stall.reached, ...deliveries]);
    }
    stall = undefined;
    expect(await worker.kill("SIGTERM")).toMatchObject({ code: 0, stderr: "" });
    expect(await Promise.all(deliveries)).toEqual([204, 204]);
    for (const taskId of taskIds) expect(await finished(taskId)).toMatchObject({ status: "completed" });
  },
);

test("a deploy fails with the remedy while the queue refuses, and succeeds once it does not", async () => {
  const headers = { "content-type": "application/json" };
  const queue = await startQueueStandIn(async (path, body) => {
    await fetch(`http://${api.env.CLOUD_TASKS_EMULATOR_HOST}${path}`, { method: "POST", headers, body });
    await tick.invoke();
  });
  onTestFinished(queue.close);
  const tick = await startInstance("tick", api.env);
  const { url } = await startInstance("api", {
    ...api.env,
    CLOUD_TASKS_EMULATOR_HOST: queue.host,
    BULLPEN_TOKEN: DEPLOY_TOKEN,
  });
  const { cwd, env } = project(`BULLPEN_TOKEN=${DEPLOY_TOKEN}`, { gcloudSignedIn: false });
  const deploy = () => bullpen(["deploy", "--project", "my-desk", "--url", url], { cwd, env });
  const modelCalls = model.turns.length;

  queue.refusal = REFUSALS.actAs;
  expect(await deploy()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /may not act as itself.*gcloud iam service-accounts add-iam-policy-binding/s,
    ),
  });
  queue.refusal = undefined;
  expect(await deploy()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("went through the queue"),
  });
  expect(model.turns).toHaveLength(modelCalls);
});

test("an MCP client lists the tools and calls one", async () => {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${api.url}/mcp`), { requestInit }));
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("SendMessage");
  const { structuredContent } = await client.callTool({ name: "GetQuote", arguments: { symbol: "SPY" } });
  expect(structuredContent).toMatchObject({ symbol: "SPY" });
  const { contents } = await client.readResource({ uri: "ui://bullpen/GetAccount.html" });
  expect(contents).toMatchObject([{ text: expect.stringContaining("Holdings") }]);
});

test("the built dashboard is served, with the files that its page names", async () => {
  const page = await (await fetch(`${api.url}/`)).text();
  const script = /<script[^>]* src="\/?([^"]+)"/.exec(page)?.[1];
  expect((await fetch(`${api.url}/${script}`)).headers.get("content-type")).toContain("javascript");
});

describe("a body that the platform has already read", () => {
  const form = { headers: { "content-type": "application/x-www-form-urlencoded" } };

  test("is still held to 1 MB", async () => {
    const response = await api.post("GetQuote", { symbol: "SPY", padding: "x".repeat(2_000_000) });
    expect([response.status, await response.json()]).toMatchObject([413, { error: { code: "too_large" } }]);
  });

  test("reaches the OAuth server, as JSON and as a form", async () => {
    const redirect_uri = "https://host.example.com/callback";
    const { client_id }: any = await (
      await fetch(`${api.url}/oauth/register`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ redirect_uris: [redirect_uri], token_endpoint_auth_method: "none" }),
      })
    ).json();
    const body = new URLSearchParams({
      grant_type: "authorization_code",
      code: "unknown",
      client_id,
      redirect_uri,
    });
    const response = await fetch(`${api.url}/oauth/token`, { method: "POST", body });
    // Only a server that has read the form and found the client gets as far as the code.
    expect(await response.json()).toMatchObject({ error: "invalid_grant" });
  });

  test("is JSON whatever its content type, and may be empty", async () => {
    expect(await api.call("GetQuote", { symbol: "SPY" }, form)).toMatchObject({ symbol: "SPY" });
    expect(await api.call("ListTasks", "")).toHaveProperty("tasks");
    const response = await api.post("GetQuote", "symbol=SPY", form);
    expect([response.status, await response.json()]).toMatchObject([
      400,
      { error: { code: "invalid_request" } },
    ]);
  });
});

test("a stranger is refused, and the schema names the configured origin", async () => {
  expect((await api.post("GetAccount", {}, { key: `not-${TOKEN}` })).status).toBe(401);
  const schema: any = await (await fetch(`${api.url}/openapi.json`)).json();
  expect(schema.servers).toEqual([{ url: api.env.BULLPEN_URL }]);
});
