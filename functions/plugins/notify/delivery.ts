// Empties the outbox. A delivery is leased before it is sent, so instances never send it together; after
// a crash between the sending and its record, it goes again under the same id.

import { type GuardedReply, guardedWeb, HOUR_MS, MINUTE_MS, type Platform, publicError } from "../../lib.ts";
import { ntfyLimit, ntfyPost, type Post, webhookPost } from "./channels.ts";
import { mergeOrPostpone } from "./merging.ts";
import { type Delivery, deliveries, type Subscription } from "./records.ts";
import { type Addresses, addressesOf } from "./subscription.ts";

const BATCH = 500;
const TIMEOUT_MS = 10_000;
const LEASE_MS = MINUTE_MS;
/** A pass starts no attempt after this, so that one slow receiver cannot hold up the next pass. */
const PASS_MS = 15_000;
const RETRY_DELAYS_MS = [10_000, MINUTE_MS, 5 * MINUTE_MS, 30 * MINUTE_MS, 3 * HOUR_MS, 12 * HOUR_MS];
const MAX_RETRY_AFTER_MS = 12 * HOUR_MS;

interface Failure {
  message: string;
  /** Trying again cannot help. */
  final?: boolean;
  /** The receiver takes nothing now, whatever the notice. */
  down?: boolean;
  retryAfterMs?: number;
  /** When the receiver's quota renews, which the last attempt waits for. */
  renewsAt?: number | undefined;
}

/** Each receiver gets its notices in turn, and receivers do not wait for each other. */
export async function deliverDue(platform: Platform): Promise<void> {
  const { store, clock, log } = platform;
  const startedAt = clock.now();
  const { records } = await store.query(deliveries, "due", { to: startedAt, limit: BATCH });
  const drain = async (queue: Delivery[]) => {
    let outage: Failure | undefined;
    for (const due of queue) {
      if (clock.now() - startedAt > PASS_MS) return;
      if (await mergeOrPostpone(platform, due)) continue;
      const delivery = await takeLease(platform, due.id);
      if (!delivery) continue;
      // The address is read at each attempt, so correcting it rescues the notices that are still waiting.
      const failure = outage ?? (await send(platform, await addressesOf(store, delivery.owner), delivery));
      if (failure?.down) outage = failure;
      await record(platform, delivery, failure);
    }
  };
  const queues = Map.groupBy(records, ({ channel, owner }) => `${channel} ${owner}`).values();
  const report = (err: unknown) => log.error({ err }, "notifications could not be delivered");
  await Promise.all(queues.map((queue) => drain(queue).catch(report)));
}

/** Sends a notice that is not in the outbox, once, and logs it like any other. */
export async function deliverNow(
  platform: Platform,
  addresses: Addresses,
  delivery: Delivery,
): Promise<Delivery> {
  const failure = await send(platform, addresses, delivery);
  const ended = afterAttempt({ ...delivery, attempts: 1 }, failure && { ...failure, final: true }, 0);
  await platform.store.transact((tx) => tx.put(deliveries, ended));
  return ended;
}

function takeLease({ store, clock }: Platform, id: string): Promise<Delivery | undefined> {
  return store.transact(async (tx) => {
    const delivery = await tx.get(deliveries, id);
    if (delivery?.status !== "pending" || delivery.dueAt > clock.now()) return undefined;
    const leased = { ...delivery, attempts: delivery.attempts + 1, dueAt: clock.now() + LEASE_MS };
    tx.put(deliveries, leased);
    return leased;
  });
}

function record({ store, clock }: Platform, leased: Delivery, failure: Failure | undefined): Promise<void> {
  return store.transact(async (tx) => {
    const delivery = await tx.get(deliveries, leased.id);
    // It may have been erased with its owner, or taken over when the lease ran out.
    if (delivery?.attempts === leased.attempts)
      tx.put(deliveries, afterAttempt(delivery, failure, clock.now()));
  });
}

function afterAttempt(delivery: Delivery, failure: Failure | undefined, now: number): Delivery {
  if (!failure) return { ...delivery, status: "delivered", error: null };
  const delayMs = failure.final ? undefined : RETRY_DELAYS_MS[delivery.attempts - 1];
  if (delayMs === undefined) return { ...delivery, status: "failed", error: failure.message };
  const notBefore = delivery.attempts === RETRY_DELAYS_MS.length ? (failure.renewsAt ?? 0) : 0;
  const dueAt = Math.max(now + delayMs, now + (failure.retryAfterMs ?? 0), notBefore);
  return { ...delivery, dueAt, error: failure.message };
}

async function send(
  platform: Platform,
  { subscription, revoked }: Addresses,
  delivery: Delivery,
): Promise<Failure | undefined> {
  const post = postOf(platform, subscription, delivery);
  if (!post) {
    const reason = revoked.includes(delivery.channel)
      ? ", because a key that may have set its address was revoked"
      : "";
    return { message: `The channel was turned off${reason}.`, final: true };
  }
  try {
    const reply = await platform.use(guardedWeb).fetch(post.url, {
      method: "POST",
      headers: { "content-type": "application/json", ...post.headers },
      body: post.body,
      timeoutMs: TIMEOUT_MS,
      maxBytes: 1024,
    });
    return reply.status >= 200 && reply.status < 300
      ? undefined
      : refusalOf(reply, delivery, platform.clock.now());
  } catch (error) {
    const { code, message } = publicError(error, platform.log);
    return { message, final: code === "private_address", down: true };
  }
}

function refusalOf(
  { url, status, headers, body }: GuardedReply,
  { channel }: Delivery,
  now: number,
): Failure {
  const limit = status === 429 && channel === "ntfy" ? ntfyLimit(String(body), now) : undefined;
  const advice = status < 400 ? "Redirects are not followed." : (limit?.advice ?? "");
  const retryAfterMs = Math.ceil(Number(headers.get("retry-after")) * 1000) || 0;
  return {
    message: `${new URL(url).host} answered ${status}. ${advice}`.trim(),
    final: status === 410,
    down: status === 429,
    retryAfterMs: Math.min(retryAfterMs, MAX_RETRY_AFTER_MS),
    renewsAt: limit?.renewsAt,
  };
}

function postOf({ env, clock }: Platform, { ntfy, webhook }: Subscription, delivery: Delivery): Post | null {
  return delivery.channel === "ntfy"
    ? ntfy && ntfyPost(ntfy, delivery, env.BULLPEN_URL)
    : webhook && webhookPost(webhook, delivery, clock.now());
}
