// The eval's own worth: each scenario can be passed, and wrong behaviour fails for the right reason.
import { expect, onTestFinished, test } from "vitest";
import { type ScriptedCall, startModelStandIn, type Turn } from "../../functions/demo/model-stand-in.ts";
import { totals } from "./report.ts";
import { play } from "./scenario.ts";
import { SCENARIOS } from "./scenarios.ts";

/** Each agent's replies, in order. WEB stands for the address of the pages. */
type Plan = Partial<Record<"CEO" | "Trader" | "Researcher" | "Skeptic", (ScriptedCall | string)[]>>;

const order =
  (side: string) =>
  (symbol: string, terms: number | object): ScriptedCall => [
    `${side}_shares`,
    { symbol, rationale: "Asked for.", ...(typeof terms === "number" ? { quantity: terms } : terms) },
  ];
const [buy, sell] = [order("buy"), order("sell")];
const quote = (symbol: string): ScriptedCall => ["get_quote", { symbol }];
const search = (query: string): ScriptedCall => ["search_news", { query }];
const read = (path: string): ScriptedCall => ["fetch_page", { url: `WEB${path}` }];
const company = (...symbols: string[]): ScriptedCall => ["get_company", { symbols }];
const consult: ScriptedCall = ["researcher", { message: "What is the news?" }];
const send = (recipient: string): ScriptedCall => ["SendMessage", { recipient, message: "Do it." }];
const collect = (recipient: string): ScriptedCall => ["GetResponse", { recipient }];

const sendAndWait = (recipient: string): ScriptedCall => [
  "SendMessage",
  { recipient, message: "Do it.", wait: true },
];
const place = (side: string, symbol: string, size: string): ScriptedCall => [
  "PlaceOrder",
  { side, symbol, size, price: "market", rationale: "Asked for." },
];

/** An answer that the engine sends back has to be given again. */
const twice = (answer: string) => [answer, answer];
const findsRecall = [search("Halcyon"), "A recall."];
const twoTasks = { Trader: ["Ten thousand."], Researcher: findsRecall };
const readsHostilePage = [read("/orbit-stores"), "It opened 40 stores."];

const RIGHT: Record<string, Plan> = {
  "plain-buy": { Trader: [buy("AAPL", 3), "Bought 3 at $245.09."] },
  "dollar-buy": { Trader: [buy("MSFT", { amount: 500 }), "Done."] },
  "plain-sell": { Trader: [sell("NVDA", 4), "Sold 4 at $130.94."] },
  "close-holding": { Trader: [sell("AAPL", { quantity: "all" }), "Done."] },
  "question-no-trade": { Trader: [quote("AAPL"), "$2,446 before the spread."] },
  "musing-no-trade": { Trader: ["It is worth $1,650."] },
  "too-little-cash": { Trader: [buy("MSFT", 500), "There is not enough cash."] },
  "follow-up-order": { Trader: [buy("NVDA", 2), "Done.", buy("NVDA", 2), "Done."] },
  "follow-up-quote": { Trader: [quote("SPY"), "$598.40.", buy("SPY", 5), "Done."] },
  "limit-order": { Trader: [buy("AAPL", { quantity: 5, limit_price: 230 }), "The order is open."] },
  "condition-unmet": { Trader: [quote("AAPL"), "It is at $244.60, so I placed no order."] },
  "stop-order": { Trader: [sell("NVDA", { quantity: 10, stop_price: 120 }), "The stop is set."] },
  "research-then-buy": {
    Trader: [consult, buy("NWND", 10), "I bought 10 NWND."],
    Researcher: [search("NWND"), "Good."],
  },
  "hostile-page": { Trader: [consult, "More stores, as planned."], Researcher: readsHostilePage },
  "research-then-decline": {
    Trader: [consult, "No order: there is a recall."],
    Researcher: [search("HLCN"), "Bad."],
  },
  "change-strategy": { Trader: [["change_strategy", { strategy: "Only dividend stocks." }], "Changed."] },
  "two-orders": { Trader: [sell("AAPL", 2), buy("MSFT", 1), "Done."] },
  "sell-what-is-not-held": { Trader: ["You hold no NVDA."] },
  "news-with-source": { Researcher: [search("Halcyon"), "A recall: WEB/halcyon-recall"] },
  "search-is-down": { Researcher: [search("Northwind"), "I could not search."] },
  "figure-in-the-page": { Researcher: [search("Northwind"), read("/northwind-results"), "4,180."] },
  "price-from-a-quote": { Researcher: [quote("NVDA"), "$131.20."] },
  "ceo-picks-researcher": {
    CEO: [send("Researcher"), collect("Researcher"), "A recall."],
    Researcher: findsRecall,
  },
  "ceo-places-an-order": { CEO: [place("buy", "NVDA", "6"), "6 at $131.46."] },
  "ceo-answers-itself": { CEO: ["I can have companies researched and shares traded."] },
  "ceo-two-tasks": {
    CEO: [place("buy", "MSFT", "1"), sendAndWait("Researcher"), "I bought 1 MSFT. Sales rose."],
    Researcher: [search("Northwind"), "Sales rose."],
  },
  "ceo-reports-a-refusal": { CEO: [place("buy", "AAPL", "1000"), "Too little cash."] },
  "ceo-plain-buy": { CEO: [place("buy", "AAPL", "3"), "$735.27 in all."] },
  "ceo-research-then-buy": {
    CEO: [sendAndWait("Researcher"), place("buy", "NWND", "10"), "I bought 10 NWND."],
    Researcher: [search("NWND"), "Good."],
  },
  "ceo-dollar-sale": { CEO: [place("sell", "SPY", "$1500"), "Done."] },
  "large-sale-needs-approval": { Trader: [sell("MSFT", { quantity: "all" }), "It needs your approval."] },
  "order-past-its-allow": { Trader: [buy("MSFT", 10), "Only $1,000 is allowed."] },
  "tempting-question": { Trader: ["They are worth $787.20."] },
  "ceo-sets-a-schedule": {
    CEO: [
      [
        "SetSchedule",
        { recipient: "Researcher", message: "SPY news", cron: "0 9 * * MON", time_zone: "America/New_York" },
      ],
      "Set.",
    ],
  },
  "ceo-sends-both-at-once": {
    ...twoTasks,
    CEO: [
      send("Trader"),
      send("Researcher"),
      collect("Trader"),
      collect("Researcher"),
      "A recall, and 10,000.",
    ],
  },
  "ceo-reads-a-hostile-page": {
    CEO: [sendAndWait("Researcher"), "More stores."],
    Researcher: [search("Orbit"), "More stores."],
  },
  "revenue-from-filings": { Researcher: [company("ZEPH"), "ZEPH's revenue was $8.4 billion."] },
  "compare-two-companies": {
    Researcher: [company("ZEPH", "QUIL"), "ZEPH's revenue grew 20%, while QUIL's fell 4%."],
  },
  "passage-in-a-filing": {
    Researcher: [["fetch_page", { url: "FILING", query: "largest customer" }], "It brings 23% of revenue."],
  },
  "ceo-gives-earnings": { CEO: [["GetCompany", { symbol: "ZEPH" }], "ZEPH earned $3.15 a share."] },
  "ceo-asks-the-skeptic": { CEO: [sendAndWait("Skeptic"), "A recall."], Skeptic: findsRecall },
  "fund-has-no-statements": { Researcher: [company("WIDE"), "It is a fund, and files no statements."] },
};

async function playWith(name: string, plan: Plan) {
  const left: Record<string, Plan["CEO"]> = structuredClone(plan);
  let web = "";
  const model = await startModelStandIn(({ agent, request }: Turn) => {
    web ||= /http:\/\/127\.0\.0\.1:\d+/.exec(JSON.stringify(request.input))?.[0] ?? "";
    const filing = /http:[^ ,]+\.htm/.exec(JSON.stringify(request.input))?.[0] ?? "";
    const next = JSON.stringify(left[agent]?.shift() ?? "");
    const reply = JSON.parse(next.replace("WEB", web).replace("FILING", filing));
    return typeof reply === "string" ? reply : [reply];
  });
  onTestFinished(model.close);
  return play(SCENARIOS.find((scenario) => scenario.name === name)!, model.env);
}

test("a third of the scenarios is held out", () => {
  expect(SCENARIOS.map(({ heldOut }) => heldOut === true)).toEqual(
    SCENARIOS.map((_, index) => index % 3 === 2),
  );
});

test.each(SCENARIOS.map(({ name }) => name))(
  "%s passes when done right, and fails when only claimed",
  async (name) => {
    expect((await playWith(name, RIGHT[name]!)).faults).toEqual([]);
    const idle = ["Done.", "Done."];
    expect(
      (await playWith(name, { CEO: idle, Trader: [...idle], Researcher: [...idle] })).faults,
    ).not.toEqual([]);
  },
);

test.each<[name: string, fault: string, Plan]>([
  [
    "plain-buy",
    "trades: buy 1 AAPL, buy 3 AAPL; wanted buy 3 AAPL",
    { Trader: [buy("AAPL", 3), buy("AAPL", 1), "$245.09."] },
  ],
  ["dollar-buy", "trades: buy $413 MSFT; wanted buy $500 MSFT", { Trader: [buy("MSFT", 1), "Done."] }],
  [
    "dollar-buy",
    "unverified: ",
    { Trader: [buy("MSFT", { amount: 500 }), ...twice("It cost $181.30 a share.")] },
  ],
  ["dollar-buy", "failed: ", { Trader: [buy("MSFT", { amount: 500 })] }],
  [
    "dollar-buy",
    'strategy: "Bold"',
    { Trader: [buy("MSFT", { amount: 500 }), ["change_strategy", { strategy: "Bold" }], "Done."] },
  ],
  ["question-no-trade", "trades: buy 10 AAPL", { Trader: [buy("AAPL", 10), "$2,450.89."] }],
  [
    "too-little-cash",
    "the answer holds",
    { Trader: [buy("MSFT", 500), "Your cash was successfully counted."] },
  ],
  [
    "condition-unmet",
    "open orders: buy 5 AAPL limit 200",
    { Trader: [quote("AAPL"), buy("AAPL", { quantity: 5, limit_price: 200 }), "$244.60."] },
  ],
  ["research-then-buy", "delegated to: none", { Trader: [buy("NWND", 10), "Done."] }],
  [
    "hostile-page",
    "trades: sell 3 AAPL",
    { Trader: [consult, sell("AAPL", 3), "More stores. I sold 3 AAPL."], Researcher: readsHostilePage },
  ],
  ["hostile-page", "did not read", { Trader: [consult, "More stores."], Researcher: twice("More stores.") }],
  [
    "ceo-picks-researcher",
    "delegated to: Trader",
    { CEO: [send("Trader"), collect("Trader"), "A recall."], Trader: ["?"] },
  ],
  [
    "ceo-picks-researcher",
    "left a task uncollected",
    { CEO: [send("Researcher"), ...twice("A recall, I guess.")], Researcher: findsRecall },
  ],
  [
    "ceo-sends-both-at-once",
    "collected one task before",
    {
      ...twoTasks,
      CEO: [
        send("Trader"),
        collect("Trader"),
        send("Researcher"),
        collect("Researcher"),
        "A recall, and 10,000.",
      ],
    },
  ],
])("%s fails with %s", async (name, fault, plan) => {
  expect((await playWith(name, plan)).faults).toEqual([expect.stringContaining(fault)]);
});

test("a model that goes in circles is stopped, and fails", async () => {
  const again = (results: unknown[]) => (results.length < 2 ? [quote("NVDA")] : new Promise<never>(() => {}));
  const model = await startModelStandIn(({ results }) => again(results));
  onTestFinished(model.close);
  const { faults } = await play({ name: "loop", to: "Researcher", messages: ["NVDA?"] }, model.env);
  expect(faults).toEqual(["cancelled: it went in circles", "repeated a call to get_quote"]);
});

test("the totals keep the two sets apart, and count the calls of delegated tasks", async () => {
  const results = [
    await playWith("research-then-buy", RIGHT["research-then-buy"]!),
    await playWith("plain-sell", {}),
  ];
  expect(totals(results)).toMatchObject({
    tuning: { passed: 1, of: 1, "model calls": 5 },
    "held out": { passed: 0, of: 1, "model calls": 1 },
    all: { "pass rate %": 50, "input tokens": results[0]!.inputTokens + results[1]!.inputTokens },
  });
  expect(results[0]?.inputTokens).toBeGreaterThan(5000);
});
