// Thousands of alerts on 500 symbols, set through SetAlert, and what a tick then costs on a live feed's stand-in.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import desk from "../../functions/agencies/desk/agency.ts";
import { systemClock } from "../../functions/core/clock.ts";
import { alerts as plugin } from "../../functions/plugins/alerts/index.ts";
import { createRuntime, operatorClient } from "../../functions/runtime/runtime.ts";
import { SqliteStore } from "../../functions/store/sqlite.ts";
import { metered } from "../support/firestore-bill.ts";
import { rounded, sized } from "./measure.ts";

const [ALERTS, SYMBOLS] = [sized(20_000, 2000), 500];
const letter = (n: number) => String.fromCharCode(65 + (n % 26));
const ticker = (n: number) => `Z${letter(Math.floor(n / 26))}${letter(n)}`;

/** Yahoo at the wire. Every symbol stands at 100 unless `prices` says otherwise. */
async function startFeed(now: () => number) {
  const feed = { prices: new Map<string, number>(), calls: 0, asked: [] as string[] };
  const row = (symbol: string) => {
    feed.asked.push(symbol);
    const regularMarketPrice = feed.prices.get(symbol) ?? 100;
    return { symbol, currency: "USD", regularMarketPrice, regularMarketTime: now() / 1000 };
  };
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url!, "http://127.0.0.1");
    if (pathname === "/quote/AAPL") return response.setHeader("set-cookie", "A1=1; Domain=.yahoo.com").end();
    if (pathname === "/v1/test/getcrumb") return response.end("crumb");
    feed.calls++;
    const symbols = searchParams.get("symbols")?.split(",");
    const chart = () => ({ meta: row(pathname.split("/").at(-1)!), indicators: { quote: [{}] } });
    const body = symbols
      ? { quoteResponse: { result: symbols.map(row), error: null } }
      : { chart: { result: [chart()] } };
    response.end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { feed, server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

export async function alerts(): Promise<void> {
  let now = Date.parse("2027-01-04T15:00:00Z");
  const { feed, server, url } = await startFeed(() => now);
  const { store, takeBill } = metered(new SqliteStore(":memory:"));
  const env = { BULLPEN_MARKET: "live", YAHOO_BASE_URL: url, COINBASE_BASE_URL: url, BULLPEN_BROWSER: "off" };
  const start = () =>
    createRuntime({ env, agency: desk, store, clock: { ...systemClock, now: () => now }, dispatch() {} });
  const instances = [await start(), await start(), await start()] as const;
  const [runtime, cold, fresh] = instances;
  const rows: object[] = [];
  async function measure(what: string, work: () => Promise<unknown>, times = 1) {
    takeBill();
    Object.assign(feed, { calls: 0, asked: [] });
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    const { reads, writes } = takeBill();
    const figures = {
      reads: reads.length,
      "of alerts": reads.filter((name) => /^alerts\b/.test(name)).length,
      writes: writes.length,
      "feed calls": feed.calls,
      "symbols asked": feed.asked.length,
      "CPU ms": (user + system) / 1000,
    };
    const each = Object.entries(figures).map(([name, value]) => [name, rounded(value / times, 1)]);
    rows.push({ what, ...Object.fromEntries(each) });
  }
  const tick = (afterMs: number, instance = runtime) => {
    now += afterMs;
    return () => plugin.tick(instance);
  };

  const call = operatorClient(runtime);
  const setAll = async () => {
    for (let n = 0; n < ALERTS; n++) {
      const step = Math.floor(n / SYMBOLS);
      await call("SetAlert", {
        symbol: ticker(n % SYMBOLS),
        ...(step % 2 ? { above: 110 + step } : { below: 90 - step }),
      });
    }
  };
  await measure("SetAlert, each", setAll, ALERTS);
  await measure("a new instance's first tick", tick(60_000, cold));
  await tick(60_000)();
  await measure("a tick in which none fires", tick(60_000));
  await measure("a tick 3 seconds later", tick(3000));
  feed.prices.set(ticker(7), 111);
  await measure("a tick in which one fires", tick(60_000));
  now += 24 * 3_600_000;
  await measure("the next session's first tick", tick(60_000));
  await measure("a tick of an instance that starts then", tick(60_000, fresh));
  console.log(
    `${ALERTS} alerts on ${SYMBOLS} symbols. Reads and writes are counted by Firestore's price list.`,
  );
  console.table(rows);
  await Promise.all(instances.map(({ platform }) => platform.close()));
  server.close();
}
