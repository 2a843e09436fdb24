// The tokens of each agent's instructions and tools, as they reach the model.
// BENCH_CHECKOUT=FOLDER measures another copy of the project, with its packages installed.
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { httpClient } from "../../functions/cli/client.ts";
import { startModelStandIn } from "../../functions/demo/model-stand-in.ts";
import { startWebStandIn } from "../../functions/demo/web-stand-in.ts";
import { benchEnv } from "./bullpen-setup.ts";
import { atMost, rounded, scratch, type Target } from "./measure.ts";

/** What this benchmark gives for commit c30fb8f, which had no Skeptic. */
const BASELINE: Record<string, number> = { CEO: 805, Researcher: 938, Trader: 1188 };

export async function tokens(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack();
  const root = resolve(process.env.BENCH_CHECKOUT ?? join(import.meta.dirname, "../.."));
  const from = (path: string) => import(pathToFileURL(join(root, "functions", path)).href);
  const [{ serve }, { default: desk }] = [
    await from("runtime/serve.ts"),
    await from("agencies/desk/agency.ts"),
  ];
  const [model, web] = [await startModelStandIn(() => "Hello."), await startWebStandIn()];
  const env = {
    ...benchEnv("", stack.use(scratch()).path),
    ...model.env,
    ...web.env,
    BULLPEN_BROWSER: "off",
  };
  const server = await serve({ env });
  for (const open of [model, web, server]) stack.defer(() => open.close());

  const call = httpClient(server.url, env.BULLPEN_TOKEN);
  const greeting = { message: "Hello.", wait_seconds: 40 };
  await call("Chat", greeting);
  for (const { name } of desk.host.recipients) await call("SendMessage", { ...greeting, recipient: name });
  const rows = [...Map.groupBy(model.turns, ({ agent }) => agent)].map(([agent, [first]]) => {
    const { tools = [], instructions } = first!.request;
    return { agent, tools: tools.length, tokens: countTokens(JSON.stringify([tools, instructions])) };
  });
  console.table(
    rows.map((row) => {
      const baseline = BASELINE[row.agent];
      return { ...row, ...(baseline && { baseline, times: rounded(row.tokens / baseline) }) };
    }),
  );
  return Object.entries(BASELINE).map(([name, baseline]) => {
    const { tokens } = rows.find(({ agent }) => agent === name)!;
    return atMost(`Tokens of the ${name}'s instructions and tools`, tokens, Math.floor(1.5 * baseline));
  });
}
