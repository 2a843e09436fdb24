import {
  Card,
  count,
  Dollars,
  type Fields,
  Form,
  goTo,
  Input,
  Loaded,
  Page,
  type Route,
  Select,
  TextArea,
  useDraft,
  useField,
  useSubmission,
} from "bullpen-agency/dashboard";
import { useEffect, useRef } from "preact/hooks";
import { useAccount } from "./account.tsx";
import { type Plan, planFrom, readWeights, requestFor, usualPlan, weightsOf } from "./backtest-plan.ts";
import { BacktestResult } from "./backtest-result.tsx";
import { type Account, call, type Reply, useAction } from "./client.ts";
import { MAX_TARGETS } from "./numbers.ts";

const PERIODS = [
  ["never", "Never"],
  ["monthly", "Every month"],
  ["quarterly", "Every quarter"],
  ["yearly", "Every year"],
] as const;

const RULES = [
  ["", "None: fixed weights"],
  ["moving_average", "Moving average"],
  ["momentum", "Momentum"],
] as const;

/** Enough for Back to compare a few plans at once. */
const KEPT_RESULTS = 10;

/** A backtest can take many calls to a provider, so it runs only when asked and its result is kept. */
function useBacktest(plan: Plan) {
  const name = (one: Plan) => JSON.stringify(one);
  const [kept, keep, keptNow] = useDraft<Record<string, Reply<"Backtest">>>("backtests", { stored: false });
  async function run(one: Plan) {
    const result = await call("Backtest", requestFor(one));
    keep({
      ...Object.fromEntries(Object.entries(keptNow() ?? {}).slice(-KEPT_RESULTS)),
      [name(one)]: result,
    });
  }
  return { run, result: kept?.[name(plan)] };
}

export function BacktestPage({ params }: Route) {
  const account = useAction("GetWholeAccount", { account: useAccount() }, () => Infinity).data;
  const plan = planFrom((name) => params[name]);
  const { run, result } = useBacktest(plan);
  const top = useRef<HTMLDivElement>(null);
  async function submit(fields: Fields) {
    const next = planFrom(fields);
    await run(next);
    // The user may have gone to another page meanwhile.
    if (!top.current) return;
    goTo("backtests", next);
    requestAnimationFrame(() => top.current?.scrollIntoView());
  }
  return (
    <Page title="Backtests" about="See how a plan would have done beside SPY. It changes no account.">
      <Card title="Plan">
        <Form
          submit="Run the backtest"
          initial={{ ...usualPlan(), targets: account && weightsOf(account), ...plan }}
          onSubmit={submit}
          result={() => null}
        >
          {(fields) => (
            <div class="backtest-plan">
              <Weights account={account} />
              <Terms rule={fields("rule")} />
            </div>
          )}
        </Form>
      </Card>
      <div ref={top} class="outcome-anchor">
        {result ? (
          <BacktestResult result={result} />
        ) : (
          plan.targets && <FromAddress key={JSON.stringify(plan)} run={() => run(plan)} />
        )}
      </div>
    </Page>
  );
}

/** Runs the plan of a link or a reload. */
function FromAddress({ run }: { run(): Promise<void> }) {
  const { run: start, error } = useSubmission(run, { changes: false });
  useEffect(() => void start(), []);
  return <Loaded from={{ data: undefined, error, reload: start }}>{() => null}</Loaded>;
}

function Weights({ account }: { account: Account | undefined }) {
  const [text, setText] = useField("targets");
  const { total, problem } = readWeights(text);
  const present = account && weightsOf(account);
  const left = total > 0 && total < 100 && !problem && ` ${count(100 - total)}% stays in cash.`;
  const isCut = text === present && (account?.holdings.length ?? 0) > MAX_TARGETS;
  return (
    <div class="weights">
      <TextArea
        name="targets"
        label="Weights"
        hint={[
          isCut
            ? `The account’s ${MAX_TARGETS} largest holdings.`
            : "One symbol and its percentage on each line.",
          left,
        ]}
        placeholder={"SPY 60%\nAGG 40%"}
        rows={6}
        spellcheck={false}
        required
      />
      {present && (
        <button type="button" class="small" onClick={() => setText(present)}>
          <span class="clipped">Use the weights of “{account.account}”</span>
        </button>
      )}
    </div>
  );
}

function Terms({ rule }: { rule: string }) {
  const whole = (min: number, max: number) => ({ type: "number", min, max, required: true }) as const;
  const hint = {
    moving_average: "Holds each symbol only while it is above its average.",
    momentum: "Holds the symbols that rose most, and none that fell.",
  }[rule];
  return (
    <div class="fields">
      <Input name="from" label="From" type="date" required />
      <Input name="to" label="To" type="date" required />
      <Select name="rebalance" label="Rebalance" options={PERIODS} />
      <Dollars name="cash" label="Starting cash ($)" required />
      <Dollars name="monthly_deposit" label="Monthly deposit ($)" placeholder="None" />
      <Select name="rule" label="Rule" options={RULES} hint={hint} />
      {rule === "moving_average" && <Input name="days" label="Days in the average" {...whole(2, 1260)} />}
      {rule === "momentum" && (
        <>
          <Input name="months" label="Months to look back" {...whole(1, 60)} />
          <Input name="top" label="Symbols to hold" {...whole(1, MAX_TARGETS)} />
        </>
      )}
    </div>
  );
}
