// The model of the wide benchmark. A message can dictate its calls and the length of its answer.
import { randomInt } from "node:crypto";
import type { Script, ScriptedCall, Turn } from "../../../functions/demo/model-stand-in.ts";

interface Dictation {
  calls: ScriptedCall[];
  /** The answer has this many sentences, each with a close from the results or with a made-up figure. */
  claims?: { count: number; areBacked: boolean };
}

export const dictated = (calls: ScriptedCall[], claims?: Dictation["claims"]) =>
  JSON.stringify({ calls, claims });

export const wideScript: Script = (turn) => {
  const { agent, message, results } = turn;
  if (!message.startsWith("{")) {
    if (agent !== "Trader" || results.length) return "**Nothing** more needs doing today.";
    return [["buy_shares", { symbol: "SPY", amount: 25, rationale: "The weekly purchase." }]];
  }
  const { calls, claims }: Dictation = JSON.parse(message);
  if (!results.length) return calls;
  const failed = results.find(({ output }) => /^(\{"error|Error)/i.test(output));
  if (failed) throw new Error(`${failed.name} failed: ${failed.output}`);
  return claims ? answerWith(claims, turn) : "Done.";
};

function answerWith({ count, areBacked }: NonNullable<Dictation["claims"]>, { results }: Turn): string {
  const closes = results.flatMap(({ output }) => {
    const { symbol, split_adjusted_closes: closes } = JSON.parse(output);
    return Object.entries(closes).map(([date, close]) => ({ symbol, date, close }));
  });
  return Array.from({ length: count }, () => {
    const { symbol, date, close } = closes[randomInt(closes.length)]!;
    return areBacked
      ? `${symbol} closed at $${close} on ${date}.`
      : `${symbol} rose ${randomInt(100, 9999) / 100}% to $${randomInt(1000, 99_999) / 100}.`;
  }).join("\n");
}
