// What OAuth keeps in the store. Nothing here loads oidc-provider, so checking a token is two reads.
import { defineCollection, defineService, derivedId, type Platform, readSettings, z } from "../../lib.ts";

/** The only scope: whatever the owner's key may do. */
export const OAUTH_SCOPE = "bullpen";
export const RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource";
/** How long a client that registered itself is kept, unless someone signs in with it. */
export const UNUSED_CLIENT_SECONDS = 24 * 3600;

export const NO_OAUTH =
  "Bullpen offers no OAuth when it is embedded in another app. Connect with a key, or run it as a server of its own.";

export const OAUTH_PATHS = {
  authorization: "/oauth/authorize",
  token: "/oauth/token",
  registration: "/oauth/register",
  revocation: "/oauth/revoke",
  jwks: "/oauth/jwks",
};

const recordSchema = z.object({
  /** A hash of the record's kind and id. A token's id is the token itself, which must not be stored. */
  id: z.string(),
  owner: z.string().nullable(),
  grantId: z.string().nullable(),
  expiresAt: z.number().nullable(),
  payload: z.record(z.string(), z.unknown()),
});
export type OAuthRecord = z.infer<typeof recordSchema>;

/** Clients, copies of their documents, sign-ins under way, grants, codes and tokens. */
export const oauthRecords = defineCollection({
  name: "oauth",
  version: 1,
  schema: recordSchema,
  indexes: {
    owner: ({ owner }) => (owner === null ? undefined : [owner]),
    grant: ({ grantId }) => (grantId === null ? undefined : [grantId]),
  },
  expiresAt: ({ expiresAt }) => expiresAt ?? undefined,
});

export const oauthKeys = defineCollection({
  name: "oauthKeys",
  version: 1,
  schema: z.object({ id: z.string(), cookie: z.string(), signing: z.record(z.string(), z.unknown()) }),
});

export const recordIdOf = (kind: string, id: string) => derivedId(kind, id);

export const secretDigest = (clientSecret: string) => derivedId("client secret", clientSecret);

export async function findRecord(
  { store, clock }: Platform,
  kind: string,
  id: string,
): Promise<OAuthRecord | undefined> {
  const record = await store.get(oauthRecords, recordIdOf(kind, id));
  return record && (record.expiresAt === null || record.expiresAt > clock.now()) ? record : undefined;
}

/** An OAuth account is an owner together with the pass of the key that they signed in with. */
export const accountIdOf = (pass: string, owner: string) => `${pass} ${owner}`;

export function parseAccountId(accountId: string): { pass: string; owner: string } {
  const space = accountId.indexOf(" ");
  return { pass: accountId.slice(0, space), owner: accountId.slice(space + 1) };
}

/** The pass that a live access token stands for. Any other text costs no read. */
export async function passOfToken(platform: Platform, text: string): Promise<string | undefined> {
  const token = /^[\w-]{43}$/.test(text) ? await findRecord(platform, "AccessToken", text) : undefined;
  return token && parseAccountId(String(token.payload.accountId)).pass;
}

/** OAuth loads on first use. As a service, a wrong setting for it still shows at start-up. */
export const oauthSettings = defineService({
  create: ({ env }) => readSettings(env, { BULLPEN_OAUTH_DOCUMENTS: z.enum(["on", "off"]).default("on") }),
});
