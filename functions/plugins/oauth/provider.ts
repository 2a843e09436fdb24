// The authorization server's policy. Load this on first use: oidc-provider is heavy.
import { generateKeyPair, randomBytes } from "node:crypto";
import { promisify } from "node:util";
import Provider, { type ClientMetadata, type Configuration, errors } from "oidc-provider";
import { BullpenError, type Platform } from "../../lib.ts";
import type { Gate } from "../keys/index.ts";
import { StoreAdapter } from "./adapter.ts";
import { clientFetch } from "./client-documents.ts";
import {
  OAUTH_PATHS,
  OAUTH_SCOPE,
  oauthKeys,
  oauthSettings,
  parseAccountId,
  secretDigest,
} from "./records.ts";

const HOUR_SECONDS = 3600;
const DAY_SECONDS = 24 * HOUR_SECONDS;
/** In seconds. Each refresh starts a refresh token's time anew, up to the grant's end. */
export const LIFETIMES = {
  Interaction: HOUR_SECONDS,
  Session: HOUR_SECONDS,
  AuthorizationCode: 60,
  AccessToken: HOUR_SECONDS,
  RefreshToken: 90 * DAY_SECONDS,
  Grant: 365 * DAY_SECONDS,
};

export interface ProviderOptions {
  origin: string;
  gate: Gate;
  consentPath: string;
  errorPage(message: string): string;
}

export async function createProvider(platform: Platform, options: ProviderOptions): Promise<Provider> {
  const keys = await sharedKeys(platform);
  const provider = new Provider(options.origin, {
    adapter: (kind) => new StoreAdapter(platform, kind),
    jwks: { keys: [keys.signing] },
    cookies: { keys: [keys.cookie] },
    routes: OAUTH_PATHS,
    ttl: LIFETIMES,
    features: features(platform, options.origin),
    fetch: clientFetch(platform),
    responseTypes: ["code"],
    scopes: [OAUTH_SCOPE],
    // Hosts ask for no scope, or for scopes of their own. There is only one to give.
    extraParams: {
      scope({ oidc }) {
        Object.assign(oidc.params ?? {}, { scope: OAUTH_SCOPE });
      },
    },
    clientAuthMethods: ["none", "client_secret_basic", "client_secret_post", "private_key_jwt"],
    clientDefaults: { grant_types: ["authorization_code", "refresh_token"] },
    extraClientMetadata: {
      properties: ["bullpen"],
      validator: (_context, _key, _value, metadata) => adaptMetadata(metadata),
    },
    clientBasedCORS: () => false,
    issueRefreshToken: (_context, client) => client.grantTypeAllowed("refresh_token"),
    expiresWithSession: () => false,
    interactions: { url: (_context, { uid }) => `${options.consentPath}/${uid}` },
    findAccount: async (_context, accountId) =>
      (await isLive(options.gate, accountId)) ? { accountId, claims: () => ({ sub: accountId }) } : undefined,
    renderError(context, { error, error_description }) {
      context.type = "html";
      context.body = options.errorPage(error_description ?? error);
    },
  });
  provider.Client.prototype.compareClientSecret = function (given) {
    return secretDigest(given) === this.clientSecret;
  };
  // The library always lists "openid", and a host that saw it would expect an ID token.
  provider.use(async (context, next) => {
    await next();
    if (context.oidc?.route === "discovery")
      Object.assign(context.body ?? {}, { scopes_supported: [OAUTH_SCOPE] });
  });
  // The routes set the forwarding headers from the public origin, whatever a request had in them.
  provider.proxy = true;
  provider.on("server_error", (_context, err) => platform.log.error({ err }, "OAuth failed"));
  return provider;
}

function features({ use }: Platform, origin: string): Configuration["features"] {
  const off = { enabled: false };
  const resources = [origin, `${origin}/mcp`].map((address) => new URL(address).href);
  return {
    devInteractions: off,
    dPoP: off,
    pushedAuthorizationRequests: off,
    rpInitiatedLogout: off,
    userinfo: off,
    clientIdMetadataDocument: {
      enabled: use(oauthSettings).BULLPEN_OAUTH_DOCUMENTS === "on",
      ack: "draft-03",
    },
    rpMetadataChoices: { enabled: true },
    registration: { enabled: true, issueRegistrationAccessToken: false },
    revocation: {
      enabled: true,
      allowedPolicy: (_context, client, token) => token.clientId === client.clientId,
    },
    resourceIndicators: {
      enabled: true,
      defaultResource: (_context, _client, granted) => granted?.[0] ?? origin,
      getResourceServerInfo(_context, resource) {
        if (!resources.includes(new URL(resource).href.replace(/\/mcp\/$/, "/mcp")))
          throw new errors.InvalidTarget(`the resource must be ${origin}/mcp`);
        return { scope: OAUTH_SCOPE, accessTokenFormat: "opaque" };
      },
    },
  };
}

/** Desktop hosts seldom declare that they are native apps. As such they may use any loopback port. */
function adaptMetadata(metadata: ClientMetadata): void {
  const redirects: unknown = metadata.redirect_uris;
  if (Array.isArray(redirects) && redirects.some((address) => !String(address).startsWith("https:")))
    metadata.application_type = "native";
  delete metadata.scope;
}

async function isLive(gate: Gate, accountId: string): Promise<boolean> {
  try {
    await gate.fromPass(parseAccountId(accountId).pass);
    return true;
  } catch (error) {
    if (error instanceof BullpenError && error.code === "unauthorized") return false;
    throw error;
  }
}

/** Made by whichever instance needs them first, and read by all the others. */
async function sharedKeys({ store }: Platform) {
  const id = "current";
  const stored = await store.get(oauthKeys, id);
  if (stored) return stored;
  const { privateKey } = await promisify(generateKeyPair)("rsa", { modulusLength: 2048 });
  const made = {
    id,
    cookie: randomBytes(32).toString("hex"),
    signing: { ...privateKey.export({ format: "jwk" }) },
  };
  return store.transact(
    async (tx) => {
      const raced = await tx.get(oauthKeys, id);
      if (!raced) tx.put(oauthKeys, made);
      return raced ?? made;
    },
    { durable: true },
  );
}
