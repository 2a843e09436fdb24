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

/** How long an instance trusts its finding that an owner has no channel. */
const SILENCE_LEASE_MS = 2000;

export interface Announcement {
  /** One of the `events` of a plug-in. */
  event: string;
  /** Names what happened. Each key is announced once. */
  key: string;
  /** A task whose own notice may repeat this one, and then takes its place on a phone. */
  taskId?: string | undefined;
  /** Called only if the owner wants to hear of it. It gives nothing if there turns out to be nothing to tell. */
  notice(): Promise<Notice | undefined> | Notice | undefined;
}

/** Writes notices in the commit of their cause, so that none is lost and none tells of what did not happen. */
export class Outbox {
  readonly #platform: Platform;
  /** The owners found to have no channel since `since`. */
  #silent = { since: 0, owners: new Set<string>() };

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** It reads and then writes, so it belongs between a transaction's last read and its first write. */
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

  /** After this, every instance knows of a first channel that was committed before the call. */
  outwaitSilence(): Promise<void> {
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
