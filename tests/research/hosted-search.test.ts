import { describe, expect, onTestFinished, test } from "vitest";
import { type Script, type ScriptedReply, startModelStandIn } from "../../functions/demo/model-stand-in.ts";
import { searchService } from "../../functions/plugins/research/search.ts";
import { searchNews, searchWeb } from "../../functions/plugins/research/search-tools.ts";
import { testPlatform } from "../support/platform.ts";
import { describeRecorded, readRecording } from "../support/recordings.ts";
import { startServer } from "../support/server.ts";
import { callTool } from "../support/tools.ts";

const citation = (url: string) => ({ type: "url_citation", url, title: "Acme's results" });
const searchCall = (type: string, status = "completed") => ({
  type: "web_search_call",
  status,
  action: { type },
});

function searched(
  calls = [searchCall("search"), searchCall("open_page"), searchCall("search")],
): ScriptedReply {
  const annotations = [
    citation("https://news.example/acme"),
    citation("https://news.example/acme?utm_source=x"),
  ];
  const message = {
    type: "message",
    content: [{ type: "output_text", text: "Acme's sales rose.", annotations }],
  };
  const usage = { input_tokens: 10_000, output_tokens: 1000 };
  return { status: 200, body: { status: "completed", output: [...calls, message], usage } };
}

const refusal = (status: number, code: string): ScriptedReply => ({
  status,
  body: { error: { code, message: code } },
});

async function hosted(script: Script, env: Record<string, string> = {}) {
  const model = await startModelStandIn(script);
  onTestFinished(() => model.close());
  const platform = testPlatform({ env: { ...model.env, ...env } });
  return { model, platform, search: () => callTool(platform, searchWeb, { query: "acme" }) };
}

test("with no Brave key, a task's sources are the hosted search's citations and its usage has the fees", async () => {
  const script: Script = ({ agent, results }) => {
    if (agent !== "Researcher") return searched();
    return results[0]?.output ?? [["search_web", { query: "acme" }]];
  };
  const { ask } = await startServer({ script, env: { BRAVE_API_KEY: "", BULLPEN_MODEL_PRICE: "0/0" } });
  const task = await ask("Researcher", "Any news of Acme?");
  expect(task.response).toMatch(/untrusted_data.*Acme's sales rose/s);
  expect(task.sources).toEqual([{ url: "https://news.example/acme", title: "Acme's results" }]);
  expect(task.usage.searches).toBe(1);
  expect(Number(task.usage.dollars)).toBe(0.02);
});

test("the call is not stored, must search, and is priced with its tokens", async () => {
  const { model, platform } = await hosted(() => searched(), { BULLPEN_MODEL_PRICE: "1/5" });
  const { dollars } = await callTool(platform, searchNews, { query: "acme", freshness: "week" });
  expect(dollars).toBeCloseTo(0.02 + 0.01 + 0.005, 10);
  expect(model.turns[0]?.request).toMatchObject({
    store: false,
    tools: [{ type: "web_search" }],
    tool_choice: "required",
  });
  expect(model.turns[0]?.message).toMatch(/news articles.*last week.*Query: acme$/s);
});

describe("a hosted search that fails says how", () => {
  test.each([
    ["a rate limit", refusal(429, "rate_limit_exceeded"), "search_throttled", 3],
    ["a spent quota", refusal(429, "insufficient_quota"), "search_quota_spent", 1],
    [
      "a failed search",
      { status: 200, body: { output: [searchCall("search", "failed")] } },
      "search_unavailable",
      1,
    ],
    ["a service that rejects the tool", refusal(400, "unknown_tool"), "no_search", 1],
    ["a service that ignores the tool", "From memory: Acme is at $5.", "no_search", 1],
  ])("%s", async (_, reply, code, requests) => {
    const { search, model } = await hosted(() => reply);
    await expect(search()).rejects.toMatchObject({ code });
    expect(model.turns).toHaveLength(requests);
  });
});

test("another provider on Chat Completions is not asked, and the Researcher is told that it has no search", async () => {
  const { search, model } = await hosted(() => searched(), { BULLPEN_MODEL_API: "chat" });
  await expect(search()).rejects.toThrow(/no search.*BRAVE_API_KEY/);
  expect(model.turns).toEqual([]);
});

test.each([
  [{}, "off"],
  [{ OPENAI_API_KEY: "key" }, "OpenAI's hosted search"],
  [{ OPENAI_API_KEY: "key", BULLPEN_MODEL_API: "chat" }, "OpenAI's hosted search"],
  [{ OPENAI_API_KEY: "key", BRAVE_API_KEY: "key" }, "Brave"],
])("with %j, start-up says that search is %s", (env, provider) => {
  expect(testPlatform({ env }).use(searchService).description.startsWith(provider)).toBe(true);
});

describeRecorded("OpenAI's recorded web search", () => {
  test("gives its answer and its fee", async () => {
    const [{ status, response }] = readRecording("openai/model_web_search_tool.json");
    const { search } = await hosted(() => ({ status, body: response }), { BULLPEN_MODEL_PRICE: "0/0" });
    const { text, dollars } = await search();
    expect(JSON.parse(text)).toEqual({ summary: expect.stringContaining("San Francisco"), results: [] });
    expect(dollars).toBe(0.01);
  });
});
