import { Option } from "commander";
import { BullpenError } from "../core/errors.ts";
import { localEnvironment, runtimeSettings } from "../runtime/settings.ts";
import { type ActionClient, httpClient } from "./client.ts";

export const remoteOption = () =>
  new Option("--remote", "act on the server at BULLPEN_URL, with BULLPEN_TOKEN");

/** Lends a command the operator's actions: over HTTP with `--remote`, and otherwise straight on the store. */
export async function asOperator<Result>(
  { remote, runsTasks }: { remote?: boolean; runsTasks?: boolean },
  use: (call: ActionClient) => Promise<Result>,
): Promise<Result> {
  const env = localEnvironment();
  if (remote) {
    const { BULLPEN_URL, BULLPEN_TOKEN } = runtimeSettings(env);
    if (!BULLPEN_URL || !BULLPEN_TOKEN)
      throw new BullpenError("bad_setting", "--remote needs BULLPEN_URL and BULLPEN_TOKEN.");
    return use(httpClient(BULLPEN_URL, BULLPEN_TOKEN));
  }
  const { createRuntime, operatorClient } = await import("../runtime/runtime.ts");
  if (runsTasks) {
    const { startLocalRuntime } = await import("../runtime/local.ts");
    const runtime = await startLocalRuntime({ env });
    return use(operatorClient(runtime)).finally(runtime.stop).finally(runtime.platform.close);
  }
  // A server's sweep finds any task that this leaves.
  const runtime = await createRuntime({ env, dispatch() {} });
  return use(operatorClient(runtime)).finally(runtime.platform.close);
}
