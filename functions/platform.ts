import type { Logger } from "pino";
import { z } from "zod";
import type { Clock } from "./core/clock.ts";
import { aFunction, anObject, checkDefinition, optionsOf } from "./core/definitions.ts";
import type { Environment } from "./core/settings.ts";
import type { AnyCollection } from "./store/collection.ts";
import type { Store } from "./store/store.ts";

/** Everything that reaches outside the process. Code is handed this, and uses no globals for it. */
export interface Platform {
  readonly env: Environment;
  readonly store: Store;
  readonly clock: Clock;
  newId(): string;
  /** For addresses that the operator set. One that a model or a user chose needs the guard in `net/`. */
  readonly fetch: typeof globalThis.fetch;
  /** Logs hold no keys and no text from users, pages or models. */
  readonly log: Logger;
  /** The service's one instance, made on first use. */
  use<Instance>(service: Service<Instance>): Instance;
}

/**
 * A long-lived object that tools and actions share, such as a client. It names the collections and
 * secrets that it uses itself, so a plug-in only has to list the service.
 */
export interface Service<Instance = unknown> {
  /** Reads its settings and throws if one is wrong. Heavy packages load later, on first use. */
  create(platform: Platform): Instance;
  readonly collections?: readonly AnyCollection[];
  /** The names of the secret settings that it reads. */
  readonly secrets?: readonly string[];
  /** Lines for start-up, by label: what is in use, and how to turn on what is off. */
  describe?(instance: Instance): Record<string, string>;
  /** For `bullpen doctor`, by label: each tries the real thing, and says what it found or throws why not. */
  checks?(instance: Instance): Record<string, () => Promise<string>>;
  /** The time that agents are told, if this service keeps its own, such as one that replays the past. */
  now?(instance: Instance): number;
  /** Background work. It runs every few seconds on one machine and each minute on Firebase, in any instance. */
  tick?(instance: Instance): Promise<void>;
  close?(instance: Instance): Promise<void> | void;
}

const serviceOptions = optionsOf<Service>({
  create: aFunction,
  collections: z.array(anObject).optional(),
  secrets: z.array(z.string()).optional(),
  describe: aFunction.optional(),
  checks: aFunction.optional(),
  now: aFunction.optional(),
  tick: aFunction.optional(),
  close: aFunction.optional(),
});

export function defineService<Instance>(service: Service<Instance>): Service<Instance> {
  checkDefinition("defineService", serviceOptions, service);
  return service;
}

export interface OpenPlatform extends Platform {
  /** Closes the services in use, latest first, and then the store. */
  close(): Promise<void>;
}

export function createPlatform(parts: Omit<Platform, "use">): OpenPlatform {
  const instances = new Map<Service, unknown>();
  const platform: OpenPlatform = {
    ...parts,
    use<Instance>(service: Service<Instance>) {
      if (!instances.has(service)) instances.set(service, service.create(platform));
      return instances.get(service) as Instance;
    },
    async close() {
      for (const [service, instance] of [...instances].reverse()) await service.close?.(instance);
      await parts.store.close();
    },
  };
  return platform;
}
