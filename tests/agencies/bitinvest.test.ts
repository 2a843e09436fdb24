import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { ScriptedReply, Turn } from "../../functions/demo/model-stand-in.ts";
import { scratchFolder } from "../support/platform.ts";
import { ROOT, spawnServer } from "../support/process.ts";
import { gate, startServer, startSurroundings } from "../support/server.ts";

const quote: ScriptedReply = [["get_quote", { symbol: "bitcoin" }]];

function script({ agent, message, results }: Turn): ScriptedReply {
  const [first, second, third] = results.map(({ output }) => output);
  if (agent === "NewsHarvester")
    return first ? "Funds keep buying bitcoin." : [["search_news", { query: "bitcoin" }]];
  if (!first) return quote;
  const price = `Bitcoin is at $${JSON.parse(first).price}.`;
  if (!message.includes("invest")) return price;
  if (!second) return [["SendMessage", { recipient: "NewsHarvester", message: "Any bitcoin news?" }]];
  return third
    ? `${price} ${JSON.parse(third).response} A small stake, at most.`
    : [["GetResponse", { recipient: "NewsHarvester" }]];
}

test("prices and news run side by side, and then the analyzer consults the harvester", async () => {
  const held = gate();
  const { call, ask, model } = await startServer({
    env: { BULLPEN_AGENCY: "bitinvest" },
    script: (turn) => (turn.agent === "MarketAnalyzer" ? held.pass().then(() => script(turn)) : script(turn)),
  });
  await call("SendMessage", { recipient: "MarketAnalyzer", message: "Today's Bitcoin prices?" });
  await held.reached;
  const news = await ask("NewsHarvester", "The news?");
  expect(news).toMatchObject({ status: "completed", sources: expect.arrayContaining([expect.anything()]) });
  held.open();
  const prices = await call("GetResponse", { recipient: "MarketAnalyzer" });
  expect(prices).toMatchObject({
    response: expect.stringMatching(/^Bitcoin is at \$\d/),
    unverified: [],
  });

  expect(await ask("MarketAnalyzer", "Should I invest?")).toMatchObject({
    response: expect.stringContaining("Funds keep buying"),
    delegated: [{ recipient: "NewsHarvester", status: "completed" }],
    sources: news.sources,
  });
  expect(JSON.stringify(model.turns.at(-1)?.request.input)).toContain("Today's Bitcoin prices?");
});

test("it has no trading actions, and its schema mentions no account to send", async () => {
  const { url, post } = await startServer({ env: { BULLPEN_AGENCY: "bitinvest" } });
  for (const action of ["PlaceOrder", "GetAccount"]) expect((await post(action)).status).toBe(404);
  const { paths } = (await (await fetch(`${url}/openapi.json`)).json()) as any;
  const { properties } = paths["/SendMessage"].post.requestBody.content["application/json"].schema;
  expect([properties.recipient.enum, properties.account]).toEqual([
    ["MarketAnalyzer", "NewsHarvester"],
    undefined,
  ]);
});

test("it runs from a folder of a builder's, on the published entries alone", async () => {
  const folder = scratchFolder();
  cpSync(join(ROOT, "functions/agencies/bitinvest"), folder, { recursive: true });
  const source = readFileSync(join(folder, "agency.ts"), "utf8");
  const published = source
    .replace("../../lib.ts", "bullpen-agency")
    .replace(/\.\.\/\.\.\/(plugins\/\w+)\/index\.ts/g, "bullpen-agency/$1");
  writeFileSync(join(folder, "agency.ts"), published);
  const { env } = await startSurroundings(script);
  const { ask } = await spawnServer(env, folder);
  expect((await ask("MarketAnalyzer", "Should I invest?")).response).toContain("A small stake");
});
