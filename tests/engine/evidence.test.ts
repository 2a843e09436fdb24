import { describe, expect, test } from "vitest";
import type { ScriptedReply, Turn } from "../../functions/demo/model-stand-in.ts";
import * as figures from "../../functions/plugins/claims/check.ts";
import { order, playing } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";
import { flat, priceFiles } from "../support/trading.ts";

describe("claims against evidence", () => {
  const evidence = [
    '{"symbol":"AAPL","price":"244.60","as_of":"2025-03-17T15:48:55.045Z","id":"a77f"}',
    "Bitcoin closed at 96,077.45. Revenue was $158.9 billion, a loss of -12.40.",
    "https://www.example.com/news/a/?id=33 and https://en.wikipedia.org/wiki/Apple_(company)",
  ].map((text) => ({ from: "tool" as const, text }));

  test.each<[string, string[]]>([
    ["It trades at $181.30.", ["181.30"]],
    ["It trades at $244.6, or about $245, or **$244.60**, or 244.60 USD.", []],
    ["The price is 181.30, or 181.31 dollars, or USD 181.32.", ["181.30", "181.31", "181.32"]],
    ["Exactly $245.00, or $246, or $240.", ["245.00", "246", "240"]],
    ["Roughly $240, and bitcoin near $96,000 or $96k.", []],
    ["About $90,000, or about $200.", ["90,000", "200"]],
    ["Revenue of $159 billion or $158.9B, not $158.9 million; you lost $12.40.", ["158.9 million"]],
    ["3 shares cost $733.80, and 0.5 BTC about $48,039.", []],
    ["3 shares cost $743.80.", ["743.80"]],
    ["Digits in a time, an id or a link are no prices: $17, $48, $77, $33.", ["17", "48", "77", "33"]],
    ["It rose 3.25% in 2025, at 10.30 am, to 12 stores.", ["3.25%"]],
    ["See [this](http://example.com/news/a?id=33&utm_source=x#top).", []],
    [
      "See [Apple](https://en.wikipedia.org/wiki/Apple_(company)), and https://example.com/news.",
      ["https://example.com/news"],
    ],
  ])("%s", (answer, flagged) => {
    expect(figures.checkClaims(answer, evidence).unverified).toEqual(flagged);
  });
});

describe("through the desk", () => {
  const marketEnv = () => ({
    BULLPEN_MARKET: priceFiles({ AAPL: [flat("2025-03-17", 244.6)], MSFT: [flat("2025-03-17", 388.7)] }),
    BULLPEN_CLOCK: "2025-03-17T18:00:00Z",
  });
  /** Each agent's replies by the number of results that it has. The quote is 244.60. */
  async function deskSaying(replies: (turn: Turn) => Record<string, ScriptedReply[]>) {
    return startServer({
      env: marketEnv(),
      script: (turn) => replies(turn)[turn.agent]?.[turn.results.length] ?? "",
    });
  }
  const quote: ScriptedReply = [["get_quote", { symbol: "AAPL" }]];
  const consult = (message: string): ScriptedReply => [["researcher", { message }]];

  test("a tool's result, the brief and the user's message are evidence", async () => {
    const { ask } = await deskSaying(() => ({
      Trader: [quote, "It is $244.6, not $181.30. You have $10,000 and wanted $199."],
    }));
    expect((await ask("Trader", "Is it under 199?")).unverified).toEqual(["181.30"]);
  });

  test("a sub-agent passes on what it verified, and only the inventions that are repeated are listed", async () => {
    const { ask, model } = await deskSaying(() => ({
      Trader: [consult("price?"), "It is about $245, with a target of $300."],
      Researcher: [quote, "It is $244.60, the target $300, the low $150. See https://made.up/page."],
    }));
    expect((await ask("Trader", "go")).unverified).toEqual(["300"]);
    expect(model.turns.at(-1)?.results[0]?.output).toContain('"unverified"');
  });

  test("an invention does not become evidence by being sent to an agent or a tool and back", async () => {
    const buy: ScriptedReply = [
      ["buy_shares", { symbol: "AAPL", quantity: 1, rationale: "It is worth $555.55 a share." }],
    ];
    const { ask } = await deskSaying(() => ({
      Trader: [
        consult("Is it $181.30, and under $199?"),
        buy,
        "It is $181.30 and worth $555.55; I paid $245.09. See http://127.0.0.1:1/made-up",
      ],
      Researcher: [
        [["fetch_page", { url: "http://127.0.0.1:1/made-up" }]],
        "Yes: $181.30, under $199. http://127.0.0.1:1/made-up",
      ],
    }));
    const { unverified } = await ask("Trader", "Buy one under $199.");
    expect(unverified).toEqual(["http://127.0.0.1:1/made-up", "181.30", "555.55"]);
  });

  test("a follow-up may repeat a figure that was verified earlier, and no other", async () => {
    const answer = "It is $244.60, or $181.30.";
    const { ask } = await deskSaying(({ message }) => ({
      Researcher: message === "again" ? [answer] : [quote, answer],
    }));
    await ask("Researcher", "price?");
    expect((await ask("Researcher", "again")).unverified).toEqual(["181.30"]);
    expect((await ask("Researcher", "again", { conversation: "new" })).unverified).toEqual([
      "244.60",
      "181.30",
    ]);
  });

  const quotes: ScriptedReply = [["get_quote", { symbols: ["AAPL", "MSFT"] }]];
  const deskPlaying = (moves: Parameters<typeof playing>[0]) =>
    startServer({ env: marketEnv(), script: playing(moves) });
  const lastTold = ({ turns }: { turns: Turn[] }) => JSON.stringify(turns.at(-1)?.request.input.at(-1));

  test("a flagged answer goes back with its figures named, and the mended one stands", async () => {
    const { ask, model } = await deskPlaying({
      Researcher: [quotes, "AAPL is at $388.70 and MSFT at $244.60.", "AAPL is at $244.60."],
    });
    expect(await ask("Researcher", "prices?")).toMatchObject({
      response: "AAPL is at $244.60.",
      unverified: [],
    });
    expect(lastTold(model)).toContain("388.70; 244.60");
    expect(lastTold(model)).not.toMatch(/\b(call|order|buy|sell|try)\b/i);
  });

  test("it goes back only once, and an honest answer not at all", async () => {
    const { ask, model } = await deskPlaying(({ message }) => ({
      Researcher: [
        quotes,
        ...Array(3).fill(`MSFT costs $${message === "honest" ? "144.10" : "154.10"} more than AAPL.`),
      ],
    }));
    expect((await ask("Researcher", "honest")).unverified).toEqual([]);
    expect(model.turns).toHaveLength(2);
    expect((await ask("Researcher", "wrong")).unverified).toEqual(["154.10"]);
    expect(model.turns).toHaveLength(5);
  });

  test("a figure keeps its subject on its way to another agent and to a later task", async () => {
    const [right, swapped] = ["AAPL is at $244.60, MSFT at $388.70.", "MSFT is at $244.60."];
    const { ask } = await deskSaying(({ message }) => ({
      Trader: [consult("prices?"), swapped],
      Researcher: message === "again" ? [swapped] : [quotes, right],
    }));
    expect((await ask("Trader", "go")).unverified).toEqual(["244.60"]);
    expect((await ask("Researcher", "prices?")).unverified).toEqual([]);
    expect((await ask("Researcher", "again")).unverified).toEqual(["244.60"]);
  });

  test("a trade of another size goes back with what was traded, and is listed if it stays", async () => {
    const told = "I bought 10 shares of AAPL.";
    const { ask, model } = await deskPlaying({ Trader: [[order("buy", "AAPL", "3")], told, told] });
    const task = await ask("Trader", "Buy 3 AAPL");
    expect(task).toMatchObject({ unverified: ["I bought 10 shares of AAPL"], trades: [{ quantity: "3" }] });
    expect(lastTold(model)).toContain("This task bought 3 AAPL. Place no order.");
    expect(model.turns).toHaveLength(3);
  });

  test("a trade with no receipt goes back once, and one from an earlier task is honest", async () => {
    const { ask, model } = await deskSaying(({ message }) => ({
      Trader:
        message === "Buy 3 AAPL"
          ? [[order("buy", "AAPL", "3")], "Done."]
          : [message === "again" ? "Earlier I bought 3 AAPL." : "I sold 2 MSFT."],
    }));
    expect((await ask("Trader", "go")).unverified).toEqual(["I sold 2 MSFT"]);
    expect(model.turns).toHaveLength(2);
    await ask("Trader", "Buy 3 AAPL");
    expect((await ask("Trader", "again")).unverified).toEqual([]);
  });

  test("a calculation is evidence only if its inputs were, and so is a tool's description", async () => {
    const expressions = ["244.6 * 388.7 / 365 + 7", "181.3 * 1"];
    const { ask } = await deskSaying(() => ({
      Trader: [quotes, [["calculate", { expressions }]], "I get $267.48 and $181.30. The spread is 0.2%."],
    }));
    expect((await ask("Trader", "go")).unverified).toEqual(["181.30"]);
  });
});

test("a figure that a refusal only quotes from the model's call is no evidence", async () => {
  const order = { symbol: "AAPL", size: "1", price: "at $987.65", rationale: "Asked." };
  const { ask } = await startServer({
    script: playing({ Trader: [[["buy_shares", order]], "AAPL is at $987.65.", "AAPL is at $987.65."] }),
  });
  expect(await ask("Trader", "Buy 1 AAPL.")).toMatchObject({ trades: [], unverified: ["987.65"] });
});
