import type { Router } from "express";
import { z } from "zod";
import { aFlag, aFunction, anObject, checkDefinition, optionsOf } from "../core/definitions.ts";
import { BullpenError } from "../core/errors.ts";
import { onFirstUse } from "../core/first-use.ts";
import { httpUrl, readSettings } from "../core/settings.ts";
import { createRouter } from "../http/app.ts";
import type { Embedding } from "../http/app-sign-in.ts";
import {
  appCaller,
  appOwner,
  deleteOwner,
  Gate,
  invokeFromDoor,
  type UserId,
} from "../plugins/keys/index.ts";
import { type LocalRuntime, startLocalRuntime } from "./local.ts";
import { actionNamed, operatorClient } from "./runtime.ts";
import { type ServerOptions, serverSettings } from "./serve.ts";

export interface EmbedOptions extends ServerOptions, Embedding {
  /** The router's public address, with the path that it is mounted under. By default `BULLPEN_URL`. */
  url?: string;
}

export interface Embedded {
  /** For `app.use(path, router)`. */
  readonly router: Router;
  /** The operator's key. */
  readonly token: string;
  readonly runtime: LocalRuntime;
  /** Calls an action as one of the app's users, within that user's limits. A refusal is a `BullpenError`. */
  call<Reply = Record<string, unknown>>(user: UserId, action: string, body?: object): Promise<Reply>;
  /** Cancels a user's tasks and deletes all their data. It does nothing for a user who has none. */
  erase(user: UserId): Promise<void>;
  /** Ends every wait, hands running tasks back to the store, and closes the store. */
  close(): Promise<void>;
}

const part = anObject.optional();

const embedOptions = optionsOf<EmbedOptions>({
  url: z.string().optional(),
  owner: aFunction.optional(),
  dashboard: aFlag,
  corsOrigins: z.array(z.string()).optional(),
  agency: part,
  env: z.custom(),
  store: part,
  clock: part,
  newId: part,
  fetch: part,
  log: part,
});

const publicAddress = z
  .string("give embed the option url: the router's public address, such as https://app.example.com/agents")
  .regex(/^[^?#@;]+$/, "give an address with no query, fragment or password")
  .pipe(httpUrl);

/** The whole product in the process of another Express app. */
export async function embed(options: EmbedOptions): Promise<Embedded> {
  checkDefinition("embed", embedOptions, options);
  const { url = options.env.BULLPEN_URL, owner, dashboard } = options;
  const { BULLPEN_URL: origin } = readSettings({ BULLPEN_URL: url }, { BULLPEN_URL: publicAddress });
  const { env, token } = serverSettings({ ...options, env: { ...options.env, BULLPEN_URL: origin } });
  const runtime = await startLocalRuntime({ ...options, env });
  const { platform, stopping } = runtime;
  const gate = new Gate(platform.store, token);

  return {
    router: createRouter(runtime, { token, origin, stopping, embedding: { owner, dashboard } }),
    token,
    runtime,
    async call<Reply>(user: UserId, name: string, body: object = {}) {
      const action = actionNamed(runtime, name);
      const caller = await appCaller(platform, gate, user);
      return (await invokeFromDoor(runtime, action, body, { caller, signal: stopping })).reply as Reply;
    },
    async erase(user) {
      await operatorClient(runtime)(deleteOwner.name, { name: appOwner(user) }).catch((error) => {
        if (!(error instanceof BullpenError && error.code === "not_found")) throw error;
      });
    },
    close: onFirstUse(async () => {
      await runtime.stop();
      await platform.close();
    }),
  };
}
