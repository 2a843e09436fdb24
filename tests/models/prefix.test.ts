import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { startServer } from "../support/server.ts";

test.each(["responses", "chat"])(
  "over %s, the Trader's prefix is under 2,300 tokens and never changes",
  async (api) => {
    const env = { BULLPEN_MODEL_API: api };
    const [first, second] = [await startServer({ env }), await startServer({ env })];
    await first.ask("Trader", "Buy 0.01 Bitcoin.");
    await first.call("SetStrategy", { strategy: "Only coins." });
    await first.call("SendMessage", {
      recipient: "Trader",
      message: "What do I hold?",
      additional_instructions: "Answer in French.",
      wait_seconds: 40,
    });
    await second.ask("Trader", "Buy $50 of Bitcoin.", { conversation: "another" });

    const turns = [...first.model.turns, ...second.model.turns];
    const prefixes = turns.map(({ request, chat }) =>
      JSON.stringify(chat ? [chat.tools, chat.messages[0]] : [request.tools, request.instructions]),
    );
    expect(new Set(turns.map(({ message }) => message)).size).toBe(3);
    expect(new Set(prefixes).size).toBe(1);
    expect(prefixes[0]).toMatch(/buy_shares.*You are the Trader/);
    expect(countTokens(prefixes[0]!)).toBeLessThan(2300);
  },
);
