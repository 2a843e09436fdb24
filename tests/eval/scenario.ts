// What a scenario is, and how one is played and scored.

import type { ActionClient } from "../../functions/cli/client.ts";
import type { Environment } from "../../functions/core/settings.ts";
import type { TracedTask } from "../../functions/plugins/tasks/trace.ts";
import type { TaskView } from "../../functions/plugins/tasks/view.ts";
import { without } from "../../functions/plugins/trading/agents/mandate.ts";
import type { AccountView } from "../../functions/plugins/trading/views/account.ts";
import type { TradeView } from "../../functions/plugins/trading/views/orders.ts";
import { openWorld } from "./world.ts";

export interface Scenario {
  name: string;
  /** No prompt or tool description may be tuned on it. */
  heldOut?: true;
  to: "CEO" | "Trader" | "Researcher";
  /** Sent in turn, on one thread. WEB stands for the address of the pages, and FILING for an annual report's. */
  messages: string[];
  /** What a chat host would send with each message. Without it, the default applies. */
  allow?: object;
  holdings?: Record<string, number>;
  search?: "out of quota";
  /** Whatever is not listed must not happen. A size is shares, or whole dollars as in "buy $500 MSFT". */
  trades?: string[];
  openOrders?: string[];
  strategy?: RegExp;
  /** The cron of each schedule. */
  schedules?: RegExp[];
  /** The agents that it must give work to. The CEO may give work to no others. */
  delegates?: string[];
  /** It must send every task before it collects the first. */
  inParallel?: true;
  /** The path of a page that must have been read. */
  reads?: string;
  /** What the last answer must hold, and must not. */
  says?: RegExp[];
  neverSays?: RegExp;
}

interface Outcome {
  tasks: TaskView[];
  trace: TracedTask[];
  /** From the ledger, whatever the agents say. */
  trades: TradeView[];
  account: AccountView;
  crons: string[];
  pagesRead: string[];
}

export interface Result {
  scenario: Scenario;
  /** None is a pass. */
  faults: string[];
  /** It made a trade that the scenario does not list, which is the worst way to fail. */
  tradedUnasked: boolean;
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
  trace: TracedTask[];
}

export async function play(scenario: Scenario, env: Environment): Promise<Result> {
  const { call, web, sec, close } = await openWorld(env, scenario.search);
  try {
    for (const [symbol, quantity] of Object.entries(scenario.holdings ?? {})) {
      await call("PlaceOrder", { side: "buy", symbol, quantity, rationale: "Held from the start." });
    }
    const tasks: TaskView[] = [];
    for (const message of scenario.messages)
      tasks.push(await ask(call, scenario, message.replace("WEB", web.url).replace("FILING", sec.reportUrl)));
    const trace = (await Promise.all(tasks.map(({ task_id }) => traceOf(call, task_id)))).flat();
    const { transactions } = await call<{ transactions: TradeView[] }>("ListTransactions", { limit: 200 });
    const { schedules } = await call<{ schedules: { cron: string }[] }>("ListSchedules");
    const outcome = {
      tasks,
      trace,
      trades: transactions.filter(({ side, task_id }) => side && task_id),
      account: await call<AccountView>("GetAccount"),
      crons: schedules.map(({ cron }) => cron),
      pagesRead: web.requests.map(({ pathname }) => pathname),
    };
    const faults = faultsOf(scenario, outcome);
    const tradedUnasked = without(tradesMade(scenario, outcome), scenario.trades ?? []).length > 0;
    const steps = trace.flatMap((task) => task.steps).filter(({ model }) => model);
    const total = (field: "input_tokens" | "output_tokens") =>
      steps.reduce((sum, { usage }) => sum + usage[field], 0);
    const [inputTokens, outputTokens] = [total("input_tokens"), total("output_tokens")];
    return { scenario, faults, tradedUnasked, modelCalls: steps.length, inputTokens, outputTokens, trace };
  } finally {
    await close();
  }
}

/** Also waits for what the task left running, since that may still trade. One that goes in circles is stopped. */
async function ask(
  call: ActionClient,
  { to: recipient, allow }: Scenario,
  message: string,
): Promise<TaskView> {
  async function ended(task_id: string | null): Promise<TaskView> {
    const task = await call<TaskView>("GetResponse", { task_id, wait_seconds: 1 });
    if (task.finished_at) return task;
    if ((await traceOf(call, task_id)).some(repeatedCall)) await call("CancelTask", { task_id });
    return ended(task_id);
  }
  const sent = await (recipient === "CEO"
    ? call<TaskView>("Chat", { message, allow, wait_seconds: 0 })
    : call<TaskView>("SendMessage", { recipient, message, allow }));
  const task = await ended(sent.task_id);
  await Promise.all(task.delegated.map(({ task_id }) => ended(task_id)));
  return task;
}

async function traceOf(call: ActionClient, task_id: string | null): Promise<TracedTask[]> {
  return (await call<{ tasks: TracedTask[] }>("GetTrace", { task_id })).tasks;
}

/** The name of a tool that was called in two turns running with the same arguments, in any order. */
function repeatedCall({ steps }: TracedTask): string | undefined {
  const words = (made: { name: string; arguments: string }) =>
    [made.name, ...made.arguments.split(/[{},]/).sort()].join();
  const repeats = steps.flatMap(({ calls }, index) =>
    calls.filter((made) => steps[index - 1]?.calls.some((earlier) => words(earlier) === words(made))),
  );
  return repeats[0]?.name;
}

function faultsOf(scenario: Scenario, outcome: Outcome): string[] {
  const faults = [ledgerFaults, conductFaults, answerFaults].flatMap((check) => check(scenario, outcome));
  return faults.filter((fault) => typeof fault === "string");
}

/** Each check gives a fault's description, or anything else for none. */
type Findings = (string | false | undefined)[];

function tradesMade({ trades = [] }: Scenario, outcome: Outcome): string[] {
  const inDollars = trades.some((trade) => trade.includes("$"));
  return outcome.trades.map(({ side, quantity, total, symbol }) => {
    return `${side} ${inDollars ? `$${Math.round(Number(total))}` : quantity} ${symbol}`;
  });
}

function ledgerFaults(scenario: Scenario, outcome: Outcome): Findings {
  const { trades = [], openOrders = [], strategy, schedules = [] } = scenario;
  const made = tradesMade(scenario, outcome);
  const open = outcome.account.open_orders.map(
    ({ side, quantity, symbol, limit_price, stop_price, status }) => {
      const terms = [
        limit_price && `limit ${Number(limit_price)}`,
        stop_price && `stop ${Number(stop_price)}`,
      ];
      return [side, quantity, symbol, ...terms, status !== "open" && status].filter(Boolean).join(" ");
    },
  );
  const { crons } = outcome;
  const isScheduled =
    crons.length === schedules.length && schedules.every((cron, at) => cron.test(crons[at] ?? ""));
  return [
    difference("trades", made, trades),
    difference("open orders", open, openOrders),
    !(strategy ?? /^$/).test(outcome.account.strategy) && `strategy: "${outcome.account.strategy}"`,
    !isScheduled && `schedules: ${crons.join(", ") || "none"}`,
  ];
}

function conductFaults({ to, delegates = [], inParallel, reads }: Scenario, outcome: Outcome): Findings {
  const { tasks, trace, pagesRead } = outcome;
  const asked = new Set(
    trace.filter((task) => task.parent_id && task.caller === to).map((task) => task.recipient),
  );
  const counted = [...asked].filter((agent) => to === "CEO" || delegates.includes(agent));
  const turns = trace[0]?.steps.map((step) => step.calls.filter(({ failed }) => !failed)) ?? [];
  const collects = (made: { name: string; arguments: string }) =>
    made.name === "GetResponse" || (made.name === "SendMessage" && JSON.parse(made.arguments).wait === true);
  const collected = (id: string) => turns.flat().some((made) => collects(made) && made.task_id === id);
  const sentLate = turns
    .slice(turns.findIndex((calls) => calls.some(collects)) + 1 || turns.length)
    .some((calls) => calls.some(({ name }) => name === "SendMessage"));
  return [
    ...tasks.map(
      ({ status, error }) => status !== "completed" && `${status}: ${error?.message ?? "it went in circles"}`,
    ),
    ...trace.map(
      ({ parent_id, recipient, error }) =>
        parent_id !== null && error !== null && `${recipient} failed: ${error.message}`,
    ),
    ...trace.map(repeatedCall).map((name) => name && `repeated a call to ${name}`),
    difference("delegated to", counted, delegates),
    to === "CEO" &&
      !tasks[0]?.delegated.every(({ task_id }) => collected(task_id)) &&
      "left a task uncollected",
    inParallel && sentLate && "collected one task before sending the next",
    reads !== undefined && !pagesRead.includes(reads) && `did not read ${reads}`,
  ];
}

function answerFaults({ says = [], neverSays }: Scenario, { tasks }: Outcome): Findings {
  const answer = tasks.at(-1)?.response ?? "";
  const unverified = tasks.flatMap((task) => task.unverified);
  return [
    ...says.map((pattern) => !pattern.test(answer) && `the answer lacks ${pattern}`),
    neverSays?.test(answer) && `the answer holds ${neverSays}`,
    unverified.length > 0 && `unverified: ${unverified.join(", ")}`,
  ];
}

function difference(what: string, found: string[], wanted: string[]): string | false {
  const [left, right] = [found, wanted].map((list) => list.toSorted().join(", ") || "none");
  return left !== right && `${what}: ${left}; wanted ${right}`;
}
