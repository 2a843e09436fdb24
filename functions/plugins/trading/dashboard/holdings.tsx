import {
  Card,
  count,
  dollars,
  Empty,
  percent,
  price,
  ShareBar,
  signedDollars,
  signedPercent,
  trend,
} from "bullpen-agency/dashboard";
import type { ComponentChildren } from "preact";
import type { Account } from "./client.ts";

interface HoldingsProps {
  account: Omit<Account, "open_orders">;
  actions?: ComponentChildren;
  /** What to suggest if there are none. */
  whenEmpty?: ComponentChildren;
}

export function Holdings({ account, actions, whenEmpty }: HoldingsProps) {
  const holdings = account.holdings.toSorted((left, right) => Number(right.value) - Number(left.value));
  return (
    <Card title="Holdings" about={partsOfProfit(account)} actions={actions}>
      {holdings.length === 0 ? (
        <Empty icon="chart" title="Nothing but cash">
          {whenEmpty}
        </Empty>
      ) : (
        <table>
          <thead>
            <tr>
              <th scope="col">Symbol</th>
              <th scope="col" class="wide-only">
                Weight
              </th>
              <th scope="col" class="number wide-only">
                Quantity
              </th>
              <th scope="col" class="number wide-only">
                Price
              </th>
              <th scope="col" class="number">
                Value
              </th>
              <th scope="col" class="number">
                Gain
              </th>
            </tr>
          </thead>
          <tbody>
            {holdings.map((holding) => (
              <Holding key={holding.symbol} holding={holding} />
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}

function partsOfProfit({
  unrealized,
  realized,
  dividends,
  gain_before_import,
}: HoldingsProps["account"]): string | undefined {
  if (![unrealized, realized, dividends].some(Number)) return undefined;
  const parts = `${signedDollars(unrealized)} on holdings, ${signedDollars(realized)} from sales and ${dollars(dividends)} in dividends.`;
  return gain_before_import
    ? `${parts} Of that, ${signedDollars(gain_before_import)} is from before the import.`
    : parts;
}

function Holding({ holding }: { holding: Account["holdings"][number] }) {
  const { symbol, quantity, value, weight, cost_basis, profit_loss } = holding;
  return (
    <tr>
      <th scope="row">
        {symbol}
        <small class="muted wide-only">{holding.name}</small>
        <small class="muted narrow-only">
          {count(quantity)} × {price(holding.price)}
        </small>
        {holding.note && <small class="muted">{holding.note}</small>}
      </th>
      <td class="wide-only">
        <span class="weight">
          <ShareBar share={weight} />
          <span class="number muted">{percent(weight)}</span>
        </span>
      </td>
      <td class="number wide-only">{count(quantity)}</td>
      <td class="number wide-only">{price(holding.price)}</td>
      <td class="number">{dollars(value)}</td>
      <td class={`number ${trend(profit_loss)}`}>
        {signedDollars(profit_loss)}
        {Number(cost_basis) > 0 && <small>{signedPercent(Number(profit_loss) / Number(cost_basis))}</small>}
      </td>
    </tr>
  );
}
