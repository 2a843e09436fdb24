import { count, type Fields, FormButton, Input, Select, tell } from "bullpen-agency/dashboard";
import { useDraftName } from "./account.tsx";
import { type Account, call } from "./client.ts";
import { ANY_NUMBER } from "./numbers.ts";

const EVENTS = [
  ["merger", "It merged, or has a new ticker"],
  ["cash", "It was bought for cash, or written off"],
  ["spin_off", "It spun off another company"],
] as const;

export function AdjustHolding({ account: { account, holdings } }: { account: Account }) {
  async function adjust(fields: Fields, request_id: string) {
    const given = (name: string) => fields(name) || undefined;
    await call("AdjustHolding", {
      account,
      symbol: fields("symbol"),
      new_symbol: given("new_symbol"),
      ratio: given("ratio"),
      cash_per_share: given("cash_per_share"),
      spin_off: fields("event") === "spin_off",
      request_id,
    });
    tell(`${fields("symbol")} was adjusted in “${account}”.`);
  }
  const options = holdings.map(
    ({ symbol, quantity }) => [symbol, `${symbol} (${count(quantity)} held)`] as const,
  );
  return (
    <FormButton
      label="Adjust a holding"
      kind="small"
      title="Adjust a holding"
      submit="Adjust it"
      scope={account}
      draft={useDraftName("adjust")}
      initial={{ symbol: "", event: "merger", ratio: 1 }}
      onSubmit={adjust}
    >
      {(fields) => (
        <>
          <p class="muted">
            Splits and dividends are applied for you. This is for what price providers do not report.
          </p>
          <Select name="symbol" label="Holding" options={[["", "Choose one"], ...options]} />
          <Select name="event" label="What happened" options={EVENTS} />
          <Terms event={fields("event")} />
        </>
      )}
    </FormButton>
  );
}

const Terms = ({ event }: { event: string }) => (
  <div class="fields">
    {event !== "cash" && (
      <>
        <Input name="new_symbol" label="New symbol" maxLength={80} required />
        <Input name="ratio" label="New shares for each old one" required {...ANY_NUMBER} />
      </>
    )}
    {event !== "spin_off" && (
      <Input
        name="cash_per_share"
        label="Cash for each old share ($)"
        hint={event === "cash" ? "0 writes the holding off." : "If any was paid."}
        required={event === "cash"}
        {...ANY_NUMBER}
      />
    )}
  </div>
);
