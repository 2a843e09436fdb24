import {
  Badge,
  Card,
  clientOf,
  cost,
  count,
  defineDashboard,
  dollars,
  type Fields,
  FormButton,
  Input,
  JobButton,
  Loaded,
  Notice,
  Page,
  plainly,
  type ReplyOf,
  ShareBar,
  Snippet,
  Stat,
  sentence,
  startAfresh,
  Time,
  useSession,
} from "bullpen-agency/dashboard";
import { useState } from "preact/hooks";
import type { keys } from "./index.ts";

const { call, useAction } = clientOf<typeof keys>();

export default defineDashboard({
  pages: [
    {
      path: "usage",
      title: "Usage",
      icon: "gauge",
      position: 80,
      group: "Settings",
      View: UsagePage,
      Badge: Blocked,
    },
  ],
});

function Blocked() {
  return useAction("GetUsage", {}).data?.blocked && <Badge value="blocked" tone="bad" />;
}

function UsagePage() {
  const usage = useAction("GetUsage", {});
  return (
    <Page title="Usage" about="What this key’s finished tasks have cost. Days and months are UTC.">
      <Loaded from={usage}>{(data) => <Usage usage={data} />}</Loaded>
      <AnotherDevice />
      <YourData />
    </Page>
  );
}

function Usage({ usage }: { usage: ReplyOf<typeof keys, "GetUsage"> }) {
  const { today, this_month, limits, renews_at, unpriced_models, blocked } = usage;
  const costOf = (spent: typeof today) =>
    sentence(cost({ ...spent, unpriced_calls: spent.tokens > 0 ? unpriced_models.length : 0 }));
  const renewal = (
    <>
      They renew <Time iso={renews_at} />.
    </>
  );
  return (
    <>
      {blocked && <Notice tone="bad">New work is blocked. {plainly(blocked)}</Notice>}
      {unpriced_models.length > 0 && (
        <Notice tone="warn">
          The price of {unpriced_models.join(" and ")} is not known, so its cost is left out and only the
          limit on tokens holds.
        </Notice>
      )}
      <dl class="stats">
        <Stat label="Cost today" value={costOf(today)} />
        <Stat label="Tokens today" value={count(today.tokens)} />
        <Stat label="Cost this month" value={costOf(this_month)} />
        <Stat label="Tokens this month" value={count(this_month.tokens)} />
      </dl>
      <Card title="Daily limits" about={renewal}>
        <Allowance
          label="Cost"
          share={Number(today.dollars) / Number(limits.dollars_per_day)}
          text={`${costOf(today)} of ${dollars(limits.dollars_per_day)}`}
        />
        <Allowance
          label="Tokens"
          share={today.tokens / limits.tokens_per_day}
          text={`${count(today.tokens)} of ${count(limits.tokens_per_day)}`}
        />
        <p class="muted">
          This key may also make {count(limits.requests_per_minute)} requests a minute, and have{" "}
          {count(limits.unfinished_tasks)} tasks unfinished at once.
        </p>
      </Card>
    </>
  );
}

function Allowance({ label, share, text }: { label: string; share: number; text: string }) {
  return (
    <div class="field">
      <span class="heading">
        {label}
        <span class="muted">{text}</span>
      </span>
      <ShareBar share={share} tone={share >= 1 ? "bad" : ""} />
    </div>
  );
}

function AnotherDevice() {
  const [link, setLink] = useState<ReplyOf<typeof keys, "GetDashboardLink">>();
  const button = <JobButton job={() => call("GetDashboardLink", {}).then(setLink)}>Get a link</JobButton>;
  return (
    <Card title="Another device" about="Open this dashboard there without typing your key." actions={button}>
      {link && <Snippet key={link.url} label="Link" text={link.url} />}
      {link?.expires_at && (
        <p class="muted fine">
          Whoever opens it first, before <Time iso={link.expires_at} />, is signed in as you.
        </p>
      )}
    </Card>
  );
}

function YourData() {
  const { owner } = useSession();
  // The sign-in goes with the rest, so the page starts again.
  async function erase(fields: Fields) {
    if (fields("confirm").toLowerCase() !== owner.toLowerCase()) throw new Error(`confirm: type “${owner}”`);
    await call("DeleteMyData", { confirm: owner });
    startAfresh();
  }
  const button = (
    <FormButton
      label="Delete my data"
      title="Delete all your data?"
      submit="Delete it for good"
      danger
      onSubmit={erase}
    >
      <p>
        Your tasks are stopped, and everything kept for you is deleted. This cannot be undone. Your key goes
        on working.
      </p>
      <Input name="confirm" label={`Type “${owner}” to confirm`} required />
    </FormButton>
  );
  return (
    <Card
      title="Your data"
      about={<a href="privacy">What this server keeps, and for how long</a>}
      actions={button}
    />
  );
}
