import { randomBytes } from "node:crypto";
import { BullpenError, defineAction, derivedId, z } from "../../lib.ts";
import { ownerName } from "../keys/index.ts";
import { NO_OAUTH, oauthRecords, recordIdOf, secretDigest } from "./records.ts";

const CALLBACK = /^https:\/\/(?:chatgpt\.com|chat\.openai\.com)\/aip\/([\w-]+)\/oauth\/callback$/;

/** ChatGPT uses either host. */
const callbacksOf = (gptId: string) =>
  ["chatgpt.com", "chat.openai.com"].map((host) => `https://${host}/aip/${gptId}/oauth/callback`);

/** It takes two calls, because the GPT editor shows the callback only once it has the client's secret. */
export const setGptClient = defineAction({
  name: "SetGptClient",
  description:
    "Make or change the OAuth client of a Custom GPT. The secret is shown only when it is made; the callback can be added later.",
  audience: "operator",
  writes: true,
  input: z.object({
    name: z
      .string()
      .trim()
      .refine(
        (name) => ownerName.safeParse(name).success,
        "use up to 64 letters, digits, spaces or . _ @ + -",
      )
      .describe("Shown on the consent page."),
    callback_url: z
      .string()
      .trim()
      .regex(CALLBACK, "copy it from the GPT editor: https://chatgpt.com/aip/g-…/oauth/callback")
      .optional(),
    new_secret: z.boolean().default(false),
  }),
  output: z.object({ client_id: z.string(), client_secret: z.string().nullable() }),
  handler({ name, callback_url, new_secret }, { store, env }) {
    // Only an embedded router's address has a path.
    const mountPath = URL.parse(env.BULLPEN_URL ?? "")?.pathname ?? "/";
    if (mountPath !== "/") throw new BullpenError("not_allowed", NO_OAUTH);
    const clientId = `gpt-${derivedId(name.toLowerCase())}`;
    const id = recordIdOf("Client", clientId);
    const gptId = CALLBACK.exec(callback_url ?? "")?.[1];
    return store.transact(
      async (tx) => {
        const earlier = (await tx.get(oauthRecords, id))?.payload;
        const secret = !earlier || new_secret ? randomBytes(32).toString("hex") : null;
        const payload = {
          client_id: clientId,
          client_name: name,
          client_secret: secret ? secretDigest(secret) : earlier?.client_secret,
          token_endpoint_auth_method: "client_secret_post",
          redirect_uris: gptId ? callbacksOf(gptId) : (earlier?.redirect_uris ?? callbacksOf("unset")),
        };
        tx.put(oauthRecords, { id, owner: null, grantId: null, expiresAt: null, payload });
        return { client_id: clientId, client_secret: secret };
      },
      { durable: true },
    );
  },
});
