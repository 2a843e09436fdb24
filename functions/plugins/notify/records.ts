import { DAY_MS, defineCollection, derivedId, z } from "../../lib.ts";

const DELIVERY_LIFE_MS = 30 * DAY_MS;

export const CHANNELS = ["ntfy", "webhook"] as const;
export type Channel = (typeof CHANNELS)[number];

/** `keyId` is the key that set the address. Format 1 did not record it. */
const addressSchema = z.object({ url: z.string(), keyId: z.string().nullable().default(null) });

/** An owner's notification settings. An owner who has never set any has no record. */
const subscriptionSchema = z.object({
  id: z.string(),
  owner: z.string(),
  /** The events that the owner has turned off. One that a new plug-in brings is therefore on. */
  muted: z.array(z.string()),
  ntfy: addressSchema.extend({ token: z.string().nullable() }).nullable(),
  webhook: addressSchema.extend({ secret: z.string() }).nullable(),
});
export type Subscription = z.infer<typeof subscriptionSchema>;

export const subscriptions = defineCollection({
  name: "subscriptions",
  version: 2,
  schema: subscriptionSchema,
  /** Format 1 listed the events that were on. An owner with every order event off gets the newer ones off too. */
  upgrade(record) {
    const { events, ...subscription } = record as Omit<Subscription, "muted"> & { events: string[] };
    const later = events.some((event) => event.startsWith("order."))
      ? []
      : ["order.ended", "holding.stopped"];
    const known = ["task.ended", "order.filled", "order.awaiting_approval", "schedule.missed", ...later];
    return { ...subscription, muted: known.filter((event) => !events.includes(event)) };
  },
  indexes: { owner: (subscription) => [subscription.owner] },
});

export const subscriptionId = (owner: string) => derivedId("subscription", owner);

export const channelsOf = (subscription: Subscription | undefined): Channel[] =>
  CHANNELS.filter((channel) => subscription?.[channel]);

/** What happened: in words for a person, and as `data` for a program. */
const noticeSchema = z.object({
  title: z.string(),
  text: z.string(),
  data: z.record(z.string(), z.unknown()),
  /** It rings through on a phone, because the owner has to act. */
  urgent: z.boolean().optional(),
  /** The keys of other announcements that its text repeats. */
  covers: z.array(z.string()).optional(),
});
export type Notice = z.infer<typeof noticeSchema>;

/** One notice on its way through one channel. It stays afterwards, as the owner's log. */
export const deliverySchema = noticeSchema.extend({
  id: z.string(),
  owner: z.string(),
  event: z.string(),
  channel: z.enum(CHANNELS),
  createdAt: z.number(),
  /** A `merged` one was not sent, because the notice of its task's end says the same. */
  status: z.enum(["pending", "delivered", "merged", "failed"]),
  attempts: z.number(),
  /** When a pending one is next tried. While an attempt is under way, it is the end of that attempt's lease. */
  dueAt: z.number(),
  error: z.string().nullable(),
  /** Set if it may be merged: the task that caused it, and the key of what happened. */
  cause: z.object({ taskId: z.string(), key: z.string() }).nullable().default(null),
});
export type Delivery = z.infer<typeof deliverySchema>;

export const deliveries = defineCollection({
  name: "notifications",
  version: 2,
  schema: deliverySchema,
  upgrade: (record) => record,
  indexes: {
    owner: (delivery) => [delivery.owner, delivery.createdAt],
    due: (delivery) => (delivery.status === "pending" ? [delivery.dueAt] : undefined),
  },
  expiresAt: (delivery) => delivery.createdAt + DELIVERY_LIFE_MS,
});

export const deliveryId = (owner: string, event: string, key: string, channel: Channel) =>
  derivedId(owner, event, key, channel);

export function pendingDelivery(
  fields: Notice & Pick<Delivery, "id" | "owner" | "event" | "channel" | "cause">,
  now: number,
): Delivery {
  return { ...fields, createdAt: now, status: "pending", attempts: 0, dueAt: now, error: null };
}
