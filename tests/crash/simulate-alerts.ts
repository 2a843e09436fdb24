// node tests/crash/simulate-alerts.ts [COUNT]
// Alerts in the fault simulation. Two servers check them while prices move and a split comes, and callers set and
// delete them. Each alert whose level is reached must end with exactly one notice or one task, and no other with any.
import { OPERATOR } from "../../functions/actions/action.ts";
import { DAY_MS, sleep } from "../../functions/core/clock.ts";
import { isFinished } from "../../functions/engine/records.ts";
import { countRecords } from "../../functions/plugins/alerts/counts.ts";
import { alerts } from "../../functions/plugins/alerts/index.ts";
import { type Alert, alertRecords } from "../../functions/plugins/alerts/records.ts";
import { dateOf, eachSymbol, type Market, marketService } from "../../functions/plugins/market/index.ts";
import { deliveries, subscriptionId, subscriptions } from "../../functions/plugins/notify/records.ts";
import { agency } from "./simulation/agency.ts";
import { audit } from "./simulation/audit.ts";
import { Cluster } from "./simulation/cluster.ts";
import { COMMIT_FAULTS, STORM_MS } from "./simulation/faults.ts";
import { makePlan } from "./simulation/plans.ts";
import { World } from "./simulation/world.ts";
import { recordsPut } from "./writes.ts";
import "openai";

const SYMBOL = "ACME";
/** One of its days passes in this time. It splits two for one on the third, so only the last move is a real one. */
const SESSION_MS = 12_000;
const SPLIT_DAY = 2;
const TICK_MS = 4000;
const ALL = { limit: 1000 };

/** Puts the symbol on a server's market, beside the simulated ones that its tasks trade. */
function listSymbol(market: Market, { timeline }: World, closes: readonly number[]): void {
  const today = () => Math.min(closes.length - 1, Math.floor(timeline.elapsedMs / SESSION_MS));
  const timeOf = (day: number) => timeline.now() - timeline.elapsedMs + day * DAY_MS;
  const { quotes, bars, actions } = market;
  const split = { kind: "split", date: dateOf(timeOf(SPLIT_DAY)), newShares: 2, oldShares: 1 } as const;
  const quote = () => ({ symbol: SYMBOL, name: SYMBOL, price: closes[today()]!, asOf: timeOf(today()) });
  const barOf = (price: number, day: number) => {
    return { date: dateOf(timeOf(day)), open: price, high: price, low: price, close: price, volume: 1 };
  };
  Object.assign(market, {
    quotes: (symbols) =>
      symbols.includes(SYMBOL)
        ? eachSymbol(symbols, () => ({ ...quote(), source: "a script", state: "current" as const }))
        : quotes(symbols),
    bars: async (symbol, from) =>
      symbol === SYMBOL ? closes.slice(0, today() + 1).map(barOf) : bars(symbol, from),
    actions: (symbols, from) =>
      symbols.includes(SYMBOL)
        ? eachSymbol(symbols, () => (today() >= SPLIT_DAY ? [split] : []))
        : actions(symbols, from),
  } satisfies Partial<Market>);
}

/** Has the faults strike every commit of an alert too, and counts what those commits did. */
function observeAlerts(world: World) {
  const { observer } = world;
  const seen = { notices: [] as string[], fired: new Map<string, string>() };
  const [inspect, committed] = [observer.inspect.bind(observer), observer.committed.bind(observer)];
  let pending = { alerts: [] as Alert[], notices: [] as string[] };
  observer.inspect = (tx) => {
    const notices = recordsPut(tx, deliveries).filter(({ event }) => event === "alert.fired");
    pending = {
      alerts: recordsPut(tx, alertRecords),
      notices: notices.map(({ data }) => String(data.alert_id)),
    };
    const writesAlerts = alerts.collections.some(
      (collection) => recordsPut<{ id: string }>(tx, collection).length > 0,
    );
    const commit = { kind: "accept" as const, tasks: [], steps: [], entries: [], orders: [] };
    return inspect(tx) ?? (writesAlerts ? commit : undefined);
  };
  observer.committed = (commit) => {
    seen.notices.push(...pending.notices);
    for (const { id, fired } of pending.alerts) {
      const now = JSON.stringify(fired);
      world.check((seen.fired.get(id) ?? now) === now, `${id} fired twice`);
      if (fired) seen.fired.set(id, now);
    }
    committed(commit);
  };
  return seen;
}

/** Sets one alert, and at times deletes it. Like any caller, it repeats a request whose outcome is unknown. */
async function setAlert(world: World, cluster: Cluster, job: string) {
  const { dice, timeline } = world;
  const insist = async (action: string, input: object) => {
    for (;;) {
      const reply = await cluster.request(action, input, job);
      if (reply) return reply;
      await sleep(timeline, dice.between(1, 2000));
    }
  };
  await sleep(timeline, dice.between(1, 3.5 * SESSION_MS));
  const givesTask = dice.chance(0.3);
  if (givesTask) makePlan(world, job, "Trader");
  const condition = dice.pick([
    { change_percent: 10 },
    { change_percent: -10 },
    { above: 110 },
    { below: 70 },
  ]);
  const input = { symbol: SYMBOL, ...condition, message: job, request_id: job };
  const { alert_id: id } = await insist("SetAlert", { ...input, ...(givesTask && { recipient: "Trader" }) });
  const isDeleted = dice.chance(0.15);
  if (isDeleted) {
    await sleep(timeline, dice.between(1, 2 * SESSION_MS));
    await insist("DeleteAlert", { alert_id: id, request_id: job }).catch((error) => {
      if (error.code !== "not_found") throw error;
    });
  }
  return { id: id as string, job, isDeleted };
}

/** By plain arithmetic on the level that was asked for and the last price, in the shares of the alert's first day. */
function shouldFire({ asked: { above = Infinity, below = 0 }, start }: Alert, lastClose: number): boolean {
  const prices = [start.price, lastClose * (start.price === 100 ? 2 : 1)];
  return prices.some((price) => price >= above || price <= below);
}

async function runSeed(seed: number) {
  const world = new World(seed);
  const { dice, timeline, database, observer } = world;
  const lastClose = dice.pick([30, 44, 50, 60]);
  const seen = observeAlerts(world);
  const webhook = { url: "http://127.0.0.1/hook", keyId: OPERATOR, secret: "" };
  const subscription = {
    id: subscriptionId(OPERATOR),
    owner: OPERATOR,
    muted: ["task.ended", "order.filled"],
  };
  await database.transact((tx) => tx.put(subscriptions, { ...subscription, ntfy: null, webhook }));
  const cluster = new Cluster(world);
  cluster.agency = {
    ...agency,
    plugins: [...agency.plugins.slice(0, -1), alerts, ...agency.plugins.slice(-1)],
  };
  cluster.onStart = async (life, runtime) => {
    listSymbol(runtime.platform.use(marketService), world, [100, 100, 50, lastClose]);
    for (;;) {
      await alerts.tick(runtime).catch((error) => world.check(error.code === "unavailable", error.stack));
      await sleep(life, dice.pick([1, TICK_MS, TICK_MS]) + TICK_MS - (timeline.elapsedMs % TICK_MS));
    }
  };
  await cluster.startServer();
  await cluster.startServer();
  const set: Awaited<ReturnType<typeof setAlert>>[] = [];
  const count = dice.between(3, 6);
  for (let n = 0; n < count; n++) void setAlert(world, cluster, `job${n}`).then((one) => set.push(one));
  // A request to a server that died or froze can take 45 seconds, and then the ticks need a few turns.
  const atRest = () => set.length === count && observer.tasks.values().every(isFinished);
  await timeline.runUntil(
    () => (atRest() && timeline.elapsedMs > STORM_MS) || timeline.elapsedMs > 10 * STORM_MS,
  );
  const restAt = timeline.elapsedMs + 8 * TICK_MS;
  await timeline.runUntil(
    () => (atRest() && timeline.elapsedMs > restAt) || timeline.elapsedMs > 11 * STORM_MS,
  );
  world.check(atRest(), "a task or a caller waits for ever");
  cluster.stop();

  const stored = (await database.scan(alertRecords, ALL)).records;
  world.check(
    stored.length === set.filter(({ isDeleted }) => !isDeleted).length,
    "an alert was lost or doubled",
  );
  for (const { id, job } of set) {
    const alert = stored.find((one) => one.id === id);
    const tasks = [...observer.tasks.values()].filter(
      ({ origin, parentId }) => origin?.id === id && !parentId,
    );
    const effects = tasks.length + seen.notices.filter((about) => about === id).length;
    const due = alert ? Number(shouldFire(alert, lastClose)) : Math.min(effects, Number(seen.fired.has(id)));
    world.check(effects === due, `${job} has ${effects} notices and tasks, and should have ${due}`);
  }
  const [counted] = (await database.scan(countRecords, ALL)).records;
  const waiting = stored.filter(({ fired }) => !fired).length;
  world.check(
    (counted?.bySymbol[SYMBOL] ?? 0) === waiting,
    `${waiting} alerts wait, and another number is counted`,
  );
  await audit(world);
  await database.close();
  return { world, set: count, fired: seen.fired.size };
}

const seeds = Number(process.argv[2] ?? 2000);
const totals = { set: 0, fired: 0, failed: 0 };
const unmet = new Set(COMMIT_FAULTS.map((fault) => `accept: ${fault}`));
for (let seed = 1; seed <= seeds; seed++) {
  const { world, set, fired } = await runSeed(seed);
  totals.set += set;
  totals.fired += fired;
  for (const name of world.faults.counts.keys()) unmet.delete(name);
  if (world.violations.length && ++totals.failed <= 20)
    console.log(`FAILED: seed ${seed}: ${world.violations[0]}`);
}
if (unmet.size) console.log(`FAILED: these never occurred: ${[...unmet].join("; ")}`);
console.log(`${seeds} seeds, ${totals.set} alerts, ${totals.fired} fired, ${totals.failed} seeds failed`);
process.exitCode = totals.failed || unmet.size ? 1 : 0;
