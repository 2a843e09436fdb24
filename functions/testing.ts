// Published as "bullpen-agency/testing".
import type { Agency } from "./actions/plugin.ts";
import type { Environment } from "./core/settings.ts";
import { type Script, startModelStandIn, type Turn } from "./demo/model-stand-in.ts";
import { Chart } from "./engine/chart.ts";
import { instructionsOf } from "./engine/toolbox.ts";
import type { TaskView } from "./plugins/tasks/index.ts";
import { startLocalRuntime } from "./runtime/local.ts";
import { operatorClient } from "./runtime/runtime.ts";
import { SqliteStore } from "./store/sqlite.ts";

export type { Script, ScriptedCall, ScriptedReply } from "./demo/model-stand-in.ts";
export type { TaskView, Turn };

export interface AgencyUnderTest extends AsyncDisposable {
  /** Talks to the first agent, and gives its task once that has ended. */
  chat(message: string): Promise<TaskView>;
  /** Calls any action as the operator. */
  call<Reply = TaskView>(action: string, body?: object): Promise<Reply>;
  /** What each agent's model was asked, in order. */
  readonly turns: readonly Turn[];
}

/**
 * Runs an agency on the real engine and an in-memory store, with `script` in place of every model.
 * It reads no settings but those in `env`, so a test cannot spend a real key.
 */
export async function testAgency(
  agency: Agency,
  script: Script,
  env: Environment = {},
): Promise<AgencyUnderTest> {
  const { agents, links } = agency.chart;
  const model = await startModelStandIn((turn) => {
    turn.agent =
      agents.find((agent) => instructionsOf(agent, agency) === turn.request.instructions)?.name ?? "";
    return script(turn);
  });
  const chart = new Chart(
    agents.map((agent) => ({ ...agent, model: undefined })),
    links.map(({ from, kind, to }) => [from.name, kind, to.name]),
  );
  const runtime = await startLocalRuntime({
    agency: { ...agency, chart },
    store: new SqliteStore(":memory:"),
    env: { BULLPEN_MARKET: "simulated", BULLPEN_BROWSER: "off", ...env, ...model.env },
  }).catch(async (error) => {
    await model.close();
    throw error;
  });
  const call = operatorClient(runtime);
  return {
    call,
    chat: (message) => call("Chat", { message, wait_seconds: 40 }),
    turns: model.turns,
    async [Symbol.asyncDispose]() {
      await runtime.stop();
      await Promise.all([runtime.platform.close(), model.close()]);
    },
  };
}
