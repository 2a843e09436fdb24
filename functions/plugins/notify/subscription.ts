import { type AddressGuard, BullpenError, hostPortOf, type Reader, webUrl } from "../../lib.ts";
import { isRevoked, keysNamed } from "../keys/index.ts";
import { newWebhookSecret, ntfyTopic } from "./channels.ts";
import { type Channel, channelsOf, type Subscription, subscriptionId, subscriptions } from "./records.ts";

export interface Addresses {
  subscription: Subscription;
  /** The channels that are off because the key that set them was revoked. */
  revoked: Channel[];
}

/** What is left out stays as it is, and an empty text removes it. */
export interface SubscriptionChange {
  ntfy_url?: string | undefined;
  ntfy_token?: string | undefined;
  webhook_url?: string | undefined;
  new_webhook_secret?: boolean | undefined;
  muted?: string[] | undefined;
}

function emptySubscription(owner: string): Subscription {
  return { id: subscriptionId(owner), owner, muted: [], ntfy: null, webhook: null };
}

/** Tells the owner now of an address that could never be reached. The guard checks each delivery again. */
export async function checkAddresses(change: SubscriptionChange, guard: AddressGuard): Promise<void> {
  for (const field of ["ntfy_url", "webhook_url"] as const) {
    const address = change[field];
    if (!address) continue;
    try {
      await guard.check(hostPortOf(webUrl(address)));
    } catch (error) {
      throw error instanceof BullpenError ? invalid(`${field}: ${error.message}`) : error;
    }
  }
}

/** Each address records the key that last set it, so that revoking the key turns the address off. */
export function changeSubscription(
  current: Subscription,
  change: SubscriptionChange,
  keyId: string,
): Subscription {
  const ntfy = changeNtfy(current.ntfy, change);
  const webhook = changeWebhook(current.webhook, change);
  return {
    ...current,
    muted: change.muted ?? current.muted,
    ntfy: ntfy && change.ntfy_url ? { ...ntfy, keyId } : ntfy,
    webhook: webhook && change.webhook_url ? { ...webhook, keyId } : webhook,
  };
}

function changeNtfy(current: Subscription["ntfy"], change: SubscriptionChange): Subscription["ntfy"] {
  const address = change.ntfy_url ?? current?.url;
  if (!address && change.ntfy_token) throw invalid("ntfy_token: give ntfy_url too.");
  if (!address) return null;
  const url = webUrl(address.replace(/\/$/, ""));
  if (!ntfyTopic(url) || url.search) {
    throw invalid(
      "ntfy_url: give a topic's address, such as https://ntfy.sh/my-topic. " +
        "A topic has up to 64 letters, digits, - and _.",
    );
  }
  // A token goes only to the server that it was set for.
  const keptToken = current && new URL(current.url).origin === url.origin ? current.token : null;
  return { url: url.href, token: (change.ntfy_token ?? keptToken) || null, keyId: current?.keyId ?? null };
}

function changeWebhook(
  current: Subscription["webhook"],
  change: SubscriptionChange,
): Subscription["webhook"] {
  const address = change.webhook_url ?? current?.url;
  if (!address && change.new_webhook_secret) throw invalid("new_webhook_secret: give webhook_url too.");
  if (!address) return null;
  const secret = current && !change.new_webhook_secret ? current.secret : newWebhookSecret();
  return { url: webUrl(address).href, secret, keyId: current?.keyId ?? null };
}

const invalid = (message: string) => new BullpenError("invalid_request", message);

/**
 * An owner's settings without the addresses that a revoked key set. It is worked out at each use, so no
 * race with the revocation and no restored backup can bring such an address back.
 */
export async function addressesOf(reader: Reader, owner: string): Promise<Addresses> {
  async function isCutOff(keyId: string | null): Promise<boolean> {
    if (keyId !== null) return isRevoked(reader, keyId);
    // Format 1 did not record the key, so any of the owner's keys may have set the address.
    return (await keysNamed(reader, owner)).some(({ revokedAt }) => revokedAt !== null);
  }

  const subscription = (await reader.get(subscriptions, subscriptionId(owner))) ?? emptySubscription(owner);
  const revoked: Addresses["revoked"] = [];
  for (const channel of channelsOf(subscription)) {
    if (!(await isCutOff(subscription[channel]?.keyId ?? null))) continue;
    subscription[channel] = null;
    revoked.push(channel);
  }
  return { subscription, revoked };
}

/** Why the owner would not be told of an event, if that is so, and what to do about it. */
export async function whyUnheard(reader: Reader, owner: string, event: string): Promise<string | undefined> {
  const { subscription } = await addressesOf(reader, owner);
  const advice = "on the dashboard's Schedules page, or with SetNotifications";
  if (channelsOf(subscription).length === 0)
    return `No notification address is set, so nothing will be sent. Add one ${advice}.`;
  return subscription.muted.includes(event)
    ? `Notifications of ${event} are turned off, so nothing will be sent. Turn them on ${advice}.`
    : undefined;
}
