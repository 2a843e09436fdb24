// Backtest inside a chat host.
import type { CardProps } from "bullpen-agency/dashboard";
import { BacktestResult } from "./backtest-result.tsx";
import type { Reply } from "./client.ts";

export default function BacktestCard({ reply }: CardProps<Reply<"Backtest">>) {
  return (
    <>
      <header>
        <h1>Backtest</h1>
        <p class="muted fine clipped">
          Held at the end: {reply.holdings.map(({ symbol }) => symbol).join(", ") || "only cash"}
        </p>
      </header>
      <BacktestResult result={reply} />
    </>
  );
}
