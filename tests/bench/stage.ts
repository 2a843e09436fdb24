import { Pool } from "undici";
import { benchEnv } from "./bullpen-setup.ts";
import { ANSWER, MESSAGE } from "./job.ts";
import { scratch } from "./measure.ts";
import { startChild } from "./processes.ts";

export async function startModel(stack: AsyncDisposableStack, delayMs = 0) {
  const child = stack.use(await startChild("model-server.ts", [String(delayMs)]));
  const origin = await child.ask<string>("origin");
  return {
    url: `${origin}/v1`,
    /** Here a reply comes whole, even if a stream was asked for. */
    unstreamedUrl: `${origin}/whole/v1`,
    served: () => child.ask<{ calls: number; bytes: number }>("served"),
  };
}

export type Model = Awaited<ReturnType<typeof startModel>>;

export async function startContestant(
  stack: AsyncDisposableStack,
  name: string,
  modelUrl: string,
  databaseUrl: string,
) {
  const folder = stack.use(scratch());
  return stack.use(await startChild("contestant-process.ts", [name, modelUrl, folder.path, databaseUrl]));
}

/** A server, and owners who each have a personal key and a well-funded account. */
export async function startBullpen(stack: AsyncDisposableStack, modelUrl: string) {
  const folder = stack.use(scratch());
  const server = stack.use(await startChild("server-process.ts", [modelUrl, folder.path]));
  const pool = new Pool(await server.ask<string>("url"));
  stack.defer(() => pool.destroy());

  const callerWith =
    (key: string) =>
    async (action: string, body: object): Promise<any> => {
      const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
      const response = await pool.request({
        path: `/${action}`,
        method: "POST",
        headers,
        body: JSON.stringify(body),
      });
      const reply: any = await response.body.json();
      if (reply.error) throw new Error(`${action}: ${reply.error.message}`);
      return reply;
    };

  async function newOwner(name: string) {
    const { key } = await callerWith(benchEnv("", "").BULLPEN_TOKEN)("CreateKey", { name });
    const call = callerWith(key);
    await call("MoveFunds", { amount: 1_000_000 });
    const send = (conversation_id: string) =>
      call("SendMessage", { recipient: "Trader", message: MESSAGE, conversation_id });
    const collect = async (task_id: string) => {
      let task = await call("GetResponse", { task_id });
      while (!task.finished_at) task = await call("GetResponse", { task_id });
      if (task.response !== ANSWER || task.trades.length !== 1)
        throw new Error(`A job went wrong: ${JSON.stringify(task)}`);
      return task;
    };
    return {
      call,
      send,
      collect,
      job: async (conversation: string) => collect((await send(conversation)).task_id),
    };
  }
  return { server, newOwner };
}

/** The desk, or the agency that the settings name. Its working folder is `BULLPEN_DATA`. */
export async function startDesk(
  stack: AsyncDisposableStack,
  env: object,
  { daysAgo = 0, heapCapMb = 0 } = {},
) {
  const flags = heapCapMb ? [`--max-old-space-size=${heapCapMb}`] : [];
  const server = stack.use(
    await startChild("desk-process.ts", [JSON.stringify(env), String(daysAgo)], flags),
  );
  return { server, url: await server.ask<string>("url") };
}
