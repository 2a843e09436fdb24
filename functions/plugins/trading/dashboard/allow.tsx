import { type AllowPart, Check, dollars, Input } from "bullpen-agency/dashboard";
import type { Allow } from "../agents/mandate.ts";

const BUDGET = {
  pattern: "any|\\d+(\\.\\d+)?",
  title: "Give dollars, such as 500, or the word any.",
  placeholder: "Nothing",
};

const Controls = () => (
  <>
    <div class="fields narrow">
      <Input name="allow_buy" label="Buy up to ($)" hint="An amount, or “any”." {...BUDGET} />
      <Input name="allow_sell" label="Sell up to ($)" hint="An amount, or “any”." {...BUDGET} />
    </div>
    <Input name="allow_symbols" label="Only these symbols" placeholder="Any symbol" />
    <Check name="allow_strategy">Change the strategy</Check>
  </>
);

function words({ symbols, change_strategy, ...budgets }: Allow): string {
  const trades = (["buy", "sell"] as const).flatMap((side) => {
    const most = budgets[side] ?? "0";
    return most === "0" ? [] : most === "any" ? side : `${side} up to ${dollars(most)}`;
  });
  const where = symbols ? ` (${symbols.join(", ") || "no symbol"} only)` : "";
  const acts = [trades.length > 0 && trades.join(" and ") + where, change_strategy && "change the strategy"];
  return `May ${acts.filter(Boolean).join(", and ") || "only read and answer"}`;
}

export const allow: AllowPart<Allow> = {
  Controls,
  words,
  values: ({ buy, sell, symbols, change_strategy }) => ({
    allow_buy: buy,
    allow_sell: sell,
    allow_symbols: symbols?.join(", "),
    allow_strategy: change_strategy,
  }),
  read: (fields) => ({
    buy: fields("allow_buy") || undefined,
    sell: fields("allow_sell") || undefined,
    symbols: fields("allow_symbols").match(/[^\s,;]+/g) ?? undefined,
    change_strategy: fields.checked("allow_strategy") || undefined,
  }),
};
