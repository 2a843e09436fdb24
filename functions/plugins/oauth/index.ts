// Lets ChatGPT and Claude sign an owner in without ever seeing the key.
import { definePlugin } from "../../lib.ts";
import { setGptClient } from "./gpt-client.ts";
import { oauthKeys, oauthRecords, oauthSettings } from "./records.ts";
import { oauthRoutes } from "./routes.ts";

export { setGptClient } from "./gpt-client.ts";
export { NO_OAUTH, OAUTH_PATHS, OAUTH_SCOPE, oauthRecords, passOfToken } from "./records.ts";
export { mcpChallenge } from "./routes.ts";

export const oauth = definePlugin({
  name: "oauth",
  actions: [setGptClient],
  services: [oauthSettings],
  collections: [oauthRecords, oauthKeys],
  routes: oauthRoutes,
});
