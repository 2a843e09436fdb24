import {
  Card,
  Choice,
  clientOf,
  count,
  Empty,
  Loaded,
  orDash,
  Page,
  price,
  type ReplyOf,
  ratio,
  signedPercent,
  Time,
  trend,
  useParam,
} from "bullpen-agency/dashboard";
import type { market } from "../index.ts";
import { inBrief, Ticker } from "./parts.tsx";

const { useAction } = clientOf<typeof market>();
type Stocks = ReplyOf<typeof market, "ScreenStocks">["stocks"];

const LISTS = { Gainers: "gainers", Losers: "losers", "Most traded": "most_active" } as const;
const TITLES = Object.keys(LISTS) as (keyof typeof LISTS)[];
const STOCKS_SHOWN = 25;
const REFRESH_MS = 60_000;

export function MoversPage() {
  const [list, setList] = useParam("list");
  const title = TITLES.find((one) => LISTS[one] === list) ?? "Gainers";
  const movers = useAction("ScreenStocks", { list: LISTS[title], count: STOCKS_SHOWN }, () => REFRESH_MS);
  const [first] = movers.data?.stocks ?? [];
  return (
    <Page
      title="Movers"
      about="The stocks that moved most on the latest trading day."
      actions={<Choice label="List" options={TITLES} value={title} onChange={(one) => setList(LISTS[one])} />}
    >
      <Card title={title} about={first && [<Time iso={first.as_of} ofPrice />, `, from ${first.source}.`]}>
        <Loaded from={movers}>
          {({ stocks, covers }) => (
            <>
              {stocks.length ? (
                <Movers stocks={stocks} />
              ) : (
                <Empty icon="swap" title="No stock is on this list" />
              )}
              <p class="muted fine">{covers}</p>
            </>
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

function Movers({ stocks }: { stocks: Stocks }) {
  const hasValuations = stocks.some(({ market_cap }) => market_cap);
  const heading = (text: string, kind = "") => (
    <th scope="col" class={`number ${kind}`}>
      {text}
    </th>
  );
  return (
    <table>
      <thead>
        <tr>
          <th scope="col">Symbol</th>
          {heading("Price")}
          {heading("Change")}
          {heading("Shares traded", "wide-only")}
          {hasValuations && [heading("Market cap", "wide-only"), heading("Price to earnings", "wide-only")]}
        </tr>
      </thead>
      <tbody>
        {stocks.map(({ symbol, name, change_percent, volume, market_cap, price_to_earnings, ...stock }) => (
          <tr key={symbol}>
            <th scope="row">
              <Ticker symbol={symbol} />
              {name !== symbol && <small class="muted">{name}</small>}
            </th>
            <td class="number">{price(stock.price)}</td>
            <td class={`number ${trend(change_percent)}`}>{signedPercent(change_percent / 100)}</td>
            <td class="number wide-only">{count(volume)}</td>
            {hasValuations && (
              <>
                <td class="number wide-only">{orDash(market_cap, inBrief)}</td>
                <td class="number wide-only">{orDash(price_to_earnings, ratio)}</td>
              </>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
