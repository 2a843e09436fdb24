// A client may name itself by the address of a document that describes it. The document is fetched again
// for nearly every refresh, so a site that turns this server away would end its users' sign-ins.
import type { Configuration } from "oidc-provider";
import { guardedWeb, jsonOrText, type Platform, RateLimit } from "../../lib.ts";
import { findRecord, type OAuthRecord, oauthRecords, recordIdOf, UNUSED_CLIENT_SECONDS } from "./records.ts";

type ClientDocument = OAuthRecord["payload"];

const FETCHES_PER_MINUTE = 60;
/** The site itself says that the client is no more. */
const WITHDRAWN = [404, 410];

const publicClient = (client_id: string, client_name: string, redirect_uris: string[]) => ({
  client_id,
  client_name,
  redirect_uris,
  grant_types: ["authorization_code", "refresh_token"],
  token_endpoint_auth_method: "none",
});

/** claude.ai refuses some data centres from the first request on, so there may never be a copy to keep. */
const BUILT_IN = [
  publicClient("https://claude.ai/oauth/mcp-oauth-client-metadata", "Claude", [
    "https://claude.ai/api/mcp/auth_callback",
  ]),
  publicClient("https://claude.ai/oauth/claude-code-client-metadata", "Claude Code", [
    "http://localhost/callback",
    "http://127.0.0.1/callback",
  ]),
];

/** Fetches a client's document or its public keys, whose addresses a stranger chooses. Only documents are kept. */
export function clientFetch(platform: Platform): NonNullable<Configuration["fetch"]> {
  const rate = new RateLimit(platform.clock, FETCHES_PER_MINUTE, "Too many clients' documents were fetched.");
  const download = async (address: string) => {
    rate.take("all");
    const request = { headers: { accept: "application/json" }, timeoutMs: 5000, maxBytes: 64 * 1024 };
    return platform.use(guardedWeb).fetch(address, request);
  };
  return async (url) => {
    const address = String(url);
    const reply = await download(address).catch(() => undefined);
    const content = jsonOrText(reply?.body.toString());
    if (reply?.status === 200 && content instanceof Object) {
      const document = content as ClientDocument;
      if (document.client_id === address) await keepCopy(platform, address, document);
      return new Response(new Uint8Array(reply.body), { headers: [...reply.headers] });
    }
    const isWithdrawn = WITHDRAWN.includes(reply?.status ?? 0);
    const copy = isWithdrawn ? await dropCopy(platform, address) : await findCopy(platform, address);
    if (copy) return Response.json(copy);
    platform.log.warn(
      { status: reply?.status },
      "a client's document could not be fetched; BULLPEN_OAUTH_DOCUMENTS=off makes clients register instead",
    );
    return Response.error();
  };
}

async function findCopy(platform: Platform, address: string): Promise<ClientDocument | undefined> {
  const kept = await findRecord(platform, "ClientDocument", address);
  return kept?.payload ?? BUILT_IN.find(({ client_id }) => client_id === address);
}

/** A copy lasts as a registered client does: for a day, unless someone signs in with it. */
async function keepCopy({ store, clock }: Platform, address: string, payload: ClientDocument): Promise<void> {
  const id = recordIdOf("ClientDocument", address);
  await store.transact(
    async (tx) => {
      const keptUntil = (await tx.get(oauthRecords, id))?.expiresAt ?? 0;
      const expiresAt = Math.max(keptUntil, clock.now() + UNUSED_CLIENT_SECONDS * 1000);
      tx.put(oauthRecords, { id, owner: null, grantId: null, expiresAt, payload });
    },
    { lock: id },
  );
}

async function dropCopy({ store }: Platform, address: string): Promise<undefined> {
  await store.transact((tx) => tx.delete(oauthRecords, recordIdOf("ClientDocument", address)));
}
