import {
  Badge,
  Card,
  Check,
  clientOf,
  Empty,
  Field,
  type Fields,
  Form,
  JobButton,
  Loaded,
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
  const test = (settings.data?.ntfy_url || settings.data?.webhook_url) && (
    <JobButton kind="small" job={() => call("TestNotifications", {})}>
      Send a test
    </JobButton>
  );
  return (
    <div class="columns">
      <Card title="Notifications" about="To your phone by ntfy, or to a webhook.">
        <Loaded from={settings}>{(data) => <SettingsForm settings={data} />}</Loaded>
      </Card>
      {settings.data && (
        <Card title="Recent notices" actions={test}>
          <Deliveries deliveries={settings.data.deliveries} />
        </Card>
      )}
    </div>
  );
}

function SettingsForm({ settings }: { settings: Settings }) {
  const { events } = useSession().agency;
  const [secret, setSecret] = useState<string>();
  async function save(fields: Fields) {
    // An address that is sent again would pass to this key, and outlast the key that really set it.
    const changed = (name: "ntfy_url" | "webhook_url") =>
      fields(name) === (settings[name] ?? "") ? undefined : fields(name);
    const saved = await call("SetNotifications", {
      ntfy_url: changed("ntfy_url"),
      ntfy_token: fields("ntfy_token") || undefined,
      webhook_url: changed("webhook_url"),
      new_webhook_secret: fields("new_secret") !== "" || undefined,
      events: Object.keys(events).filter((event) => fields(event)),
    });
    if (saved.webhook_secret || !saved.webhook_url) setSecret(saved.webhook_secret);
  }
  return (
    <Form
      values={Object.fromEntries(settings.events.map((event) => [event, true]))}
      submit="Save the notifications"
      onSubmit={save}
    >
      {settings.revoked.length > 0 && (
        <p class="muted" role="status">
          Your {settings.revoked.join(" and ")} address was turned off, because a key that may have set it was
          revoked. Enter it again if it is yours.
        </p>
      )}
      <div class="fields">
        <Field label="ntfy topic">
          <input
            name="ntfy_url"
            type="url"
            defaultValue={settings.ntfy_url ?? ""}
            placeholder="https://ntfy.sh/hard-to-guess"
            autocomplete="off"
          />
        </Field>
        <Field label="ntfy token">
          <input
            name="ntfy_token"
            type="password"
            autocomplete="new-password"
            placeholder={settings.has_ntfy_token ? "Saved" : "For a protected topic"}
          />
        </Field>
      </div>
      <Field label="Webhook">
        <input
          name="webhook_url"
          type="url"
          defaultValue={settings.webhook_url ?? ""}
          placeholder="https://"
          autocomplete="off"
        />
      </Field>
      {secret ? (
        <Snippet label="Signing secret, shown only now" text={secret} />
      ) : (
        settings.webhook_url && <Check name="new_secret">Replace its signing secret</Check>
      )}
      <fieldset class="field">
        <legend>Tell me when</legend>
        {Object.entries(events).map(([event, words]) => (
          <Check key={event} name={event}>
            {words}
          </Check>
        ))}
      </fieldset>
    </Form>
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
              {status === "merged" && <span>Told in its task's notice</span>}
              {error && <span>{error}</span>}
            </p>
          </div>
          <Badge value={status} />
        </li>
      ))}
    </ul>
  );
}
