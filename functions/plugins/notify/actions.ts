import { type Agency, allOf, BullpenError, defineAction, guardedWeb, isoTime, z } from "../../lib.ts";
import { deliverNow } from "./delivery.ts";
import { outboxService } from "./outbox.ts";
import {
  CHANNELS,
  channelsOf,
  type Delivery,
  deliveries,
  deliverySchema,
  pendingDelivery,
  type Subscription,
  subscriptions,
} from "./records.ts";
import { addressesOf, changeSubscription, checkAddresses } from "./subscription.ts";

const RECENT_DELIVERIES = 20;

const address = z.string().trim().max(2000).optional();

const TEST_NOTICE = {
  title: "Bullpen test",
  text: "Notifications reach you here.",
  data: {},
  event: "test",
  cause: null,
};

const settingsView = (events: string[]) =>
  z.object({
    ntfy_url: z.string().nullable(),
    has_ntfy_token: z.boolean(),
    webhook_url: z.string().nullable(),
    events: z.array(z.enum(events)),
  });

const deliveryView = deliverySchema
  .pick({ id: true, event: true, channel: true, title: true, status: true, attempts: true, error: true })
  .extend({ created_at: z.string(), next_attempt_at: z.string().nullable() });

function viewSettings({ ntfy, webhook, muted }: Subscription, events: string[]) {
  return {
    ntfy_url: ntfy?.url ?? null,
    has_ntfy_token: Boolean(ntfy?.token),
    webhook_url: webhook?.url ?? null,
    events: events.filter((event) => !muted.includes(event)),
  };
}

function viewDelivery(delivery: Delivery): z.infer<typeof deliveryView> {
  const next_attempt_at = delivery.status === "pending" ? isoTime(delivery.dueAt) : null;
  return { ...delivery, created_at: isoTime(delivery.createdAt), next_attempt_at };
}

const setNotifications = (events: string[]) =>
  defineAction({
    name: "SetNotifications",
    description:
      "Choose where and of what the owner is notified. A field that is left out stays as it is, and an empty address turns its channel off.",
    audience: "owner",
    writes: true,
    input: z.object({
      ntfy_url: address.describe("A topic's address, such as https://ntfy.sh/a-name-nobody-can-guess."),
      ntfy_token: z
        .string()
        .trim()
        .regex(/^[!-~]{0,500}$/, "give the access token alone, with no spaces")
        .optional()
        .describe("The access token of a protected topic."),
      webhook_url: address.describe("Gets a signed POST of JSON for each notice."),
      new_webhook_secret: z.boolean().optional().describe("Replaces the secret that signs the webhook."),
      events: z.array(z.enum(events)).max(200).optional().describe("At first, all of them."),
    }),
    output: settingsView(events).extend({
      webhook_secret: z.string().optional().describe("Shown only in the reply that made it."),
    }),
    async handler({ events: wanted, ...addresses }, { store, caller, use }) {
      const change = { ...addresses, muted: wanted && events.filter((event) => !wanted.includes(event)) };
      await checkAddresses(change, use(guardedWeb).guard);
      const { before, revoked, after } = await store.transact(
        async (tx) => {
          const { subscription: before, revoked } = await addressesOf(tx, caller.owner);
          const after = changeSubscription(before, change, caller.keyId);
          tx.put(subscriptions, after);
          return { before, revoked, after };
        },
        { durable: true },
      );
      const wasSilent = channelsOf(before).length + revoked.length === 0;
      if (wasSilent && channelsOf(after).length) await use(outboxService).waitForOtherInstances();
      const secret = after.webhook?.secret;
      return {
        ...viewSettings(after, events),
        webhook_secret: secret === before.webhook?.secret ? undefined : secret,
      };
    },
  });

const getNotifications = (events: string[]) =>
  defineAction({
    name: "GetNotifications",
    description: "The owner's notification settings, and what became of the latest notices.",
    audience: "owner",
    writes: false,
    input: z.object({}),
    output: settingsView(events).extend({
      revoked: z
        .array(z.enum(CHANNELS))
        .describe("Channels that are off because a key that may have set them was revoked."),
      deliveries: z.array(deliveryView),
    }),
    async handler(_, { store, caller: { owner } }) {
      const [{ subscription, revoked }, { records }] = await Promise.all([
        addressesOf(store, owner),
        store.query(deliveries, "owner", { prefix: [owner], descending: true, limit: RECENT_DELIVERIES }),
      ]);
      return { ...viewSettings(subscription, events), revoked, deliveries: records.map(viewDelivery) };
    },
  });

const testNotifications = defineAction({
  name: "TestNotifications",
  description: "Send a test notice through each of the owner's channels now, and report how each fared.",
  audience: "owner",
  writes: true,
  input: z.object({}),
  output: z.object({
    deliveries: z.array(deliveryView.extend({ url: z.string().describe("Where it was sent.") })),
  }),
  async handler(_, context) {
    const { owner } = context.caller;
    const addresses = await addressesOf(context.store, owner);
    const channels = channelsOf(addresses.subscription);
    if (channels.length === 0) {
      throw new BullpenError("no_channel", "Give SetNotifications an ntfy_url or a webhook_url first.");
    }
    const attempts = channels.map(async (channel) => {
      const fields = { ...TEST_NOTICE, id: context.newId(), owner, channel };
      const sent = await deliverNow(context, addresses, pendingDelivery(fields, context.clock.now()));
      return { ...viewDelivery(sent), url: addresses.subscription[channel]?.url ?? "" };
    });
    return { deliveries: await Promise.all(attempts) };
  },
});

export function notifyActions(agency: Agency) {
  const events = Object.keys(allOf(agency, "events"));
  return [setNotifications(events), getNotifications(events), testNotifications];
}
