// What each channel puts on the wire. Both send JSON, so no text from a user or a model enters a header.
import { randomBytes } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { clip, DAY_MS, isoTime, jsonOrText } from "../../lib.ts";
import type { Delivery, Subscription } from "./records.ts";

/** Keeps a message under ntfy's 4,096 bytes in any script. */
export const MAX_NTFY_LENGTH = 1200;
const NTFY_HIGH_PRIORITY = 4;
const NTFY_DAILY_QUOTA_CODE = 42908;

export interface Post {
  url: string;
  headers: Record<string, string>;
  body: string;
}

export const newWebhookSecret = () => `whsec_${randomBytes(32).toString("base64")}`;

/** The topic in an address such as https://ntfy.sh/my-topic. */
export const ntfyTopic = (url: URL) => /\/([\w-]{1,64})$/.exec(url.pathname)?.[1];

export function ntfyPost(
  { url, token }: NonNullable<Subscription["ntfy"]>,
  { urgent, title, text }: Delivery,
  dashboardUrl: string | undefined,
): Post {
  return {
    // ntfy takes JSON at its root only. At the topic's own address, it would show the JSON as the message.
    url: new URL(".", url).href,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: JSON.stringify({
      topic: ntfyTopic(new URL(url)),
      title,
      message: clip(text || title, MAX_NTFY_LENGTH),
      priority: urgent ? NTFY_HIGH_PRIORITY : undefined,
      click: dashboardUrl,
    }),
  };
}

/** Why ntfy answered 429, and if its daily quota is the cause, when that renews. */
export function ntfyLimit(body: string, now: number): { advice: string; renewsAt?: number } {
  const shared =
    "ntfy counts messages by the sender's IP address, which cloud functions share with strangers. " +
    "The token of a paid ntfy plan, your own ntfy server or a webhook avoids this.";
  if ((jsonOrText(body) as { code?: unknown } | null)?.code !== NTFY_DAILY_QUOTA_CODE)
    return { advice: `Too many messages came at once. ${shared}` };
  return {
    advice: `The daily quota of messages is used up until midnight UTC. ${shared}`,
    renewsAt: now - (now % DAY_MS) + DAY_MS,
  };
}

export function webhookPost(
  { url, secret }: NonNullable<Subscription["webhook"]>,
  { id, event, createdAt, title, text, data }: Delivery,
  now: number,
): Post {
  const body = JSON.stringify({ type: event, timestamp: isoTime(createdAt), title, text, data });
  const seconds = String(Math.floor(now / 1000));
  const signature = new Webhook(secret).sign(id, new Date(now), body);
  const headers = { "webhook-id": id, "webhook-timestamp": seconds, "webhook-signature": signature };
  return { url, headers, body };
}
