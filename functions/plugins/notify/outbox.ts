import { defineService, type Platform, type Reader, sleep, type Transaction } from "../../lib.ts";
import {
  channelsOf,
  type Delivery,
  deliveries,
  deliveryId,
  type Notice,
  pendingDelivery,
  type Subscription,
  subscriptionId,
  subscriptions,
} from "./records.ts";

/** How long an instance remembers that an owner has no channel, which saves a read for each task. */
const SILENCE_LEASE_MS = 2000;

export interface Announcement {
  /** One of the `events` of a plug-in. */
  event: string;
  /** Names what happened. Each key is announced once. */
  key: string;
  /** The task that caused it. If that task's own notice repeats this one, a phone gets only the task's. */
  taskId?: string | undefined;
  /** Called only if the owner wants to hear of it. It gives nothing if there turns out to be nothing to tell. */
  notice(): Promise<Notice | undefined> | Notice | undefined;
}

/** Stores each notice in the same transaction as the event, so no notice is lost and none is false. */
export class Outbox {
  readonly #platform: Platform;
  /** The owners found to have no channel since `since`. */
  #silent = { since: 0, owners: new Set<string>() };

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** It reads and then writes. Outside a hook, call it after the transaction's reads and before its writes. */
  async announce(tx: Transaction, owner: string, announcements: readonly Announcement[]): Promise<void> {
    const subscription = announcements.length ? await this.#subscriptionOf(tx, owner) : undefined;
    if (!subscription) return;
    const now = this.#platform.clock.now();
    const wanted = announcements.filter(({ event }) => !subscription.muted.includes(event));
    const drafts = wanted.map(async (announcement) => {
      const all = await deliveriesOf(announcement, subscription, now);
      const earlier = await Promise.all(all.map(({ id }) => tx.get(deliveries, id)));
      return all.filter((_, position) => !earlier[position]);
    });
    for (const delivery of (await Promise.all(drafts)).flat()) tx.put(deliveries, delivery);
  }

  /** Waits until no instance can still remember that an owner who has just set a channel had none. */
  waitForOtherInstances(): Promise<void> {
    return sleep(this.#platform.clock, SILENCE_LEASE_MS);
  }

  async #subscriptionOf(reader: Reader, owner: string): Promise<Subscription | undefined> {
    const now = this.#platform.clock.now();
    const ageMs = now - this.#silent.since;
    if (ageMs < 0 || ageMs >= SILENCE_LEASE_MS) this.#silent = { since: now, owners: new Set() };
    // Taken before the read, so that a slow read cannot lengthen the lease.
    const { owners } = this.#silent;
    if (owners.has(owner)) return undefined;
    const subscription = await reader.get(subscriptions, subscriptionId(owner));
    if (channelsOf(subscription).length) return subscription;
    owners.add(owner);
    return undefined;
  }
}

async function deliveriesOf(
  announcement: Announcement,
  subscription: Subscription,
  now: number,
): Promise<Delivery[]> {
  const { event, key, taskId } = announcement;
  const { owner, muted } = subscription;
  const notice = await announcement.notice();
  if (!notice) return [];
  const mayMerge = taskId && !muted.includes("task.ended");
  return channelsOf(subscription).map((channel) => {
    const id = deliveryId(owner, event, key, channel);
    const cause = mayMerge && channel === "ntfy" ? { taskId, key } : null;
    return pendingDelivery({ id, owner, event, channel, cause, ...notice }, now);
  });
}

export const outboxService = defineService({
  create: (platform) => new Outbox(platform),
  collections: [subscriptions, deliveries],
});
