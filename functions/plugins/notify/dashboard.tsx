import {
  Badge,
  Card,
  Check,
  clientOf,
  Empty,
  type Fields,
  Form,
  Input,
  JobButton,
  Loaded,
  Notice,
  plainly,
  type ReplyOf,
  Snippet,
  Time,
  useSession,
} from "bullpen-agency/dashboard";
import { useState } from "preact/hooks";
import type { notify } from "./index.ts";

const { call, useAction } = clientOf<typeof notify>();

type Settings = ReplyOf<typeof notify, "GetNotifications">;

export function Notifications() {
  const settings = useAction("GetNotifications", {});
  return (
    <div class="columns">
      <Card title="Notifications" about="To your phone by ntfy, or to a webhook.">
        <Loaded from={settings}>{(data) => <SettingsForm settings={data} />}</Loaded>
      </Card>
      {settings.data && (
        <Card title="Recent notices">
          <Deliveries deliveries={settings.data.deliveries} />
        </Card>
      )}
    </div>
  );
}

function SettingsForm({ settings }: { settings: Settings }) {
  const { ntfy_url, webhook_url, revoked } = settings;
  const events = Object.entries(useSession().agency.events);
  const [secret, setSecret] = useState<string>();
  async function save(fields: Fields) {
    const isChosen = events.some(([event]) => fields.toggled(event) !== undefined);
    const saved = await call("SetNotifications", {
      ntfy_url: fields.changed("ntfy_url"),
      ntfy_token: fields("ntfy_token") || (fields.checked("forget_token") ? "" : undefined),
      webhook_url: fields.changed("webhook_url"),
      new_webhook_secret: fields.toggled("new_webhook_secret"),
      events: isChosen ? events.map(([event]) => event).filter(fields.checked) : undefined,
    });
    if (saved.webhook_secret || !saved.webhook_url) setSecret(saved.webhook_secret);
  }
  const values = {
    ntfy_url,
    webhook_url,
    ...Object.fromEntries(events.map(([event]) => [event, settings.events.includes(event)])),
  };
  return (
    <Form submit="Save the notifications" values={values} onSubmit={save}>
      {(fields) => (
        <>
          {revoked.length > 0 && (
            <Notice tone="warn">
              Your {revoked.join(" and ")} address was turned off, because a key that may have set it was
              revoked. Enter it again if it is yours.
            </Notice>
          )}
          <Ntfy settings={settings} fields={fields} />
          <Input name="webhook_url" label="Webhook" type="url" placeholder="https://" />
          {secret && <Snippet label="Signing secret, shown only now" text={secret} />}
          {webhook_url && fields("webhook_url") && (
            <Check name="new_webhook_secret">Replace its signing secret</Check>
          )}
          <Test settings={settings} fields={fields} />
          <fieldset class="field">
            <legend>Tell me when</legend>
            {events.map(([event, words]) => (
              <Check key={event} name={event}>
                {words}
              </Check>
            ))}
          </fieldset>
        </>
      )}
    </Form>
  );
}

function Ntfy({ settings, fields }: { settings: Settings; fields: Fields }) {
  const isSameServer = URL.parse(fields("ntfy_url"))?.origin === URL.parse(settings.ntfy_url ?? "")?.origin;
  const keepsToken = settings.has_ntfy_token && isSameServer;
  return (
    <>
      <Input name="ntfy_url" label="ntfy topic" type="url" placeholder="https://ntfy.sh/hard-to-guess" />
      <Input
        name="ntfy_token"
        label="ntfy token"
        type="password"
        autocomplete="new-password"
        placeholder={keepsToken ? "Saved" : "For a protected topic"}
        hint={
          settings.has_ntfy_token &&
          !isSameServer &&
          "The saved token is for another server, and will be forgotten."
        }
      />
      {keepsToken && <Check name="forget_token">Forget the saved token</Check>}
    </>
  );
}

function Test({ settings, fields }: { settings: Settings; fields: Fields }) {
  const addresses = [settings.ntfy_url, settings.webhook_url].filter(Boolean).join(" and ");
  if (!addresses) return null;
  const isUnsaved = ["ntfy_url", "ntfy_token", "webhook_url"].some(
    (name) => fields.changed(name) !== undefined,
  );
  const outcome = ({ deliveries }: ReplyOf<typeof notify, "TestNotifications">) =>
    deliveries
      .map(({ url, error }) =>
        error ? `The test did not reach ${url}. ${plainly(error)}` : `The test reached ${url}.`,
      )
      .join(" ");
  return (
    <div class="item">
      <p class="muted fine">
        {isUnsaved ? "Until you save, a test still" : "A test"} goes to {addresses}.
      </p>
      <JobButton kind="small" job={() => call("TestNotifications", {})} outcome={outcome}>
        Send a test
      </JobButton>
    </div>
  );
}

function Deliveries({ deliveries }: Pick<Settings, "deliveries">) {
  if (deliveries.length === 0) {
    return (
      <Empty icon="bell" title="Nothing sent yet">
        Each notice shows here, with whether it arrived.
      </Empty>
    );
  }
  return (
    <ul class="rows">
      {deliveries.map(({ id, title, channel, status, error, created_at }) => (
        <li key={id} class="item">
          <div>
            <p>{title}</p>
            <p class="muted fine facts">
              <Time iso={created_at} />
              <span>{channel}</span>
              {status === "merged" && <span>Told in its task’s notice</span>}
              {error && <span>{plainly(error)}</span>}
            </p>
          </div>
          <Badge value={status} />
        </li>
      ))}
    </ul>
  );
}
