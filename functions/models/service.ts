import { BullpenError } from "../core/errors.ts";
import { onFirstUse } from "../core/first-use.ts";
import { connectionPool } from "../net/connection-pool.ts";
import { defineService, type Platform } from "../platform.ts";
import { chatModel } from "./chat.ts";
import {
  defaultChoice,
  type ModelUser,
  modelSettings,
  type ResolvedChoice,
  resolveChoice,
} from "./choice.ts";
import { ModelEndpoint, type Network } from "./endpoint.ts";
import { reasoningOffFields } from "./gpt.ts";
import type { Model } from "./model.ts";
import type { Price } from "./prices.ts";
import { responsesModel } from "./responses.ts";

export { declaredModelName, type ModelChoice, modelSecretNames } from "./choice.ts";

/** A stream takes some 300 bytes for each token, and no model writes more than 128,000 tokens. */
const MAX_REPLY_BYTES = 64 * 2 ** 20;

interface AgentModel {
  model: Model;
  price: Price | undefined;
  endpoint: ModelEndpoint;
}

/** The model of each agent. */
export class Models {
  readonly settings;
  /** The service at `OPENAI_BASE_URL`. Undefined while it lacks its key. */
  readonly endpoint: ModelEndpoint | undefined;
  readonly #platform: Platform;
  readonly #network: Network;
  readonly #default: ResolvedChoice;
  readonly #opened = new WeakMap<ModelUser, AgentModel>();

  constructor(platform: Platform) {
    this.#platform = platform;
    this.settings = modelSettings(platform.env);
    this.#default = defaultChoice(this.settings);
    const timeoutSeconds = this.settings.BULLPEN_MODEL_TIMEOUT_SECONDS;
    const limits = { silenceMs: Math.ceil(timeoutSeconds * 1000), maxReplyBytes: MAX_REPLY_BYTES };
    const pool = onFirstUse(() => connectionPool(limits));
    this.#network = { fetch: platform.fetch, clock: platform.clock, timeoutSeconds, pool };
    this.endpoint = lacksKey(this.#default)
      ? undefined
      : new ModelEndpoint(this.#default.service, this.#network);
  }

  /** The price of `BULLPEN_MODEL`. */
  get price(): Price | undefined {
    return this.#default.price;
  }

  /** Throws, naming the setting, when there is no key. */
  forAgent(agent: ModelUser): AgentModel {
    const opened = this.#opened.get(agent) ?? this.#open(agent);
    this.#opened.set(agent, opened);
    return opened;
  }

  /** Lines for start-up: the default model, and each agent that has another. Throws on a bad setting. */
  describe(agents: readonly ModelUser[] = []): Record<string, string> {
    const usual = summaryOf(this.#default);
    const own = agents.map((agent) => [`${agent.name}'s model`, summaryOf(this.#choiceOf(agent))]);
    return { Model: usual, ...Object.fromEntries(own.filter(([, summary]) => summary !== usual)) };
  }

  /**
   * Makes one small request, since a list of models proves neither the key nor its quota, and throws if it
   * fails. `shutdownDate` is when the service will withdraw the model, if it has said so.
   */
  async check(agent: ModelUser): Promise<{ model: string; shutdownDate: string | null }> {
    const { model, endpoint } = this.forAgent(agent);
    const { signal } = new AbortController();
    const tools = [
      { name: "ping", description: "Not needed.", parameters: { type: "object", properties: {} } },
    ];
    const messages = [{ role: "user" as const, text: "Say OK." }];
    await model.respond({ instructions: "Be brief.", tools, messages, answerNow: false, signal });
    // Few services besides OpenAI can describe a single model, so a failure here is ignored.
    const listed = await endpoint.call((client) => client.models.retrieve(model.name)).catch(() => null);
    return { model: summaryOf(this.#choiceOf(agent)), shutdownDate: listed?.shutdown_date ?? null };
  }

  #choiceOf(agent: ModelUser): ResolvedChoice {
    return resolveChoice(agent, this.#platform.env, this.#default);
  }

  #open(agent: ModelUser): AgentModel {
    const choice = this.#choiceOf(agent);
    const { name, api, options, price, service } = choice;
    if (lacksKey(choice)) {
      const message = `${agent.name} needs a model: set ${service.settingNames.key} and restart.`;
      throw new BullpenError("model_key_missing", message);
    }
    const settingNames = {
      ...service.settingNames,
      api: api === "responses" ? service.settingNames.api : undefined,
      advice: adviceFor(choice),
    };
    const endpoint = new ModelEndpoint({ ...service, settingNames }, this.#network);
    const openModel = api === "chat" ? chatModel : responsesModel;
    const model = openModel(name, endpoint, { ...options, ...reasoningOffFields(choice) });
    return { model, price, endpoint };
  }
}

const lacksKey = ({ needsKey, service }: ResolvedChoice) => needsKey && !service.key;

/** What the operator can change when the service refuses a request. */
function adviceFor(choice: ResolvedChoice): string | undefined {
  const fields = Object.keys(choice.options).join(", ");
  if (!reasoningOffFields(choice))
    return fields ? `Check the model's options, which set ${fields}.` : undefined;
  const remedy =
    choice.api === "chat" ? 'set its API to "responses"' : "take temperature and top_p out of its options";
  return `If ${choice.name} cannot have its reasoning turned off, ${remedy}.`;
}

function summaryOf(choice: ResolvedChoice): string {
  const { baseUrl, settingNames } = choice.service;
  return lacksKey(choice)
    ? `off; set ${settingNames.key} to let the agents work`
    : `${choice.name} at ${new URL(baseUrl).host}${reasoningOffFields(choice) ? ", with reasoning off" : ""}`;
}

export const modelService = defineService({
  create: (platform) => new Models(platform),
  secrets: ["OPENAI_API_KEY"],
  describe: (models) => models.describe(),
});
