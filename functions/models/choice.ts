// Chooses an agent's model. The agent's own settings override its definition, which overrides the general settings.
import { z } from "zod";
import { BullpenError, parseOrRefuse } from "../core/errors.ts";
import { jsonOrText } from "../core/json.ts";
import { type Environment, httpUrl, positiveNumber, readSettings } from "../core/settings.ts";
import type { ModelEndpointConfig } from "./endpoint.ts";
import type { SettingNames } from "./failures.ts";
import { KNOWN_PRICES, type Price, priceSetting } from "./prices.ts";

const DEFAULT_MODEL = "gpt-6-luna";
const OPENAI_URL = "https://api.openai.com/v1";
/** The engine gives up at the second silent attempt, so a service that hangs fails a task within five minutes. */
const DEFAULT_TIMEOUT_SECONDS = 140;

const apiSchema = z.enum(["responses", "chat"]);

/** Bullpen writes these fields of a request itself. */
const RESERVED_FIELDS = [
  "model",
  "messages",
  "input",
  "instructions",
  "tools",
  "tool_choice",
  "stream",
  "store",
];

const optionsSchema = z
  .record(z.string(), z.unknown(), 'give a JSON object, such as {"max_output_tokens":4000}')
  .refine(
    (options) => !RESERVED_FIELDS.some((field) => field in options),
    `these fields cannot be set: ${RESERVED_FIELDS.join(", ")}`,
  );
const optionsSetting = z.preprocess(jsonOrText, optionsSchema);

const serviceUrl = httpUrl.refine((url) => {
  const { username, password, search } = URL.parse(url) ?? {};
  return !(username || password || search || /\/(chat\/completions|responses)$/.test(url));
}, "give the base URL alone, such as http://127.0.0.1:11434/v1, with no key, query or endpoint in it");

const dollars = z.number().min(0);

const choiceSchema = z
  .strictObject({
    name: z.string().min(1),
    api: apiSchema.optional(),
    baseUrl: serviceUrl.optional(),
    keySetting: z
      .string()
      .regex(/^[A-Z][A-Z0-9_]*$/, "give the name of the setting that holds the key, not the key")
      .optional(),
    price: z.object({ input: dollars, output: dollars, cached: dollars.optional() }).optional(),
    options: optionsSchema.optional(),
  })
  .refine(({ keySetting, baseUrl }) => !keySetting || baseUrl, "keySetting needs the baseUrl that it is for");

/** A model of the default service by its name, or one described in full. */
export type ModelChoice = string | z.input<typeof choiceSchema>;

export interface ModelUser {
  name: string;
  model?: ModelChoice | undefined;
}

export interface ResolvedChoice {
  name: string;
  api: z.infer<typeof apiSchema>;
  price: Price | undefined;
  /** Further fields for each request. */
  options: Record<string, unknown>;
  service: ModelEndpointConfig;
  /** The service is known to refuse calls without a key. */
  needsKey: boolean;
}

const SETTINGS = {
  OPENAI_API_KEY: z.string().optional(),
  OPENAI_BASE_URL: serviceUrl.default(OPENAI_URL),
  BULLPEN_MODEL: z.string().default(DEFAULT_MODEL),
  BULLPEN_MODEL_API: apiSchema.default("responses"),
  BULLPEN_MODEL_PRICE: priceSetting.optional(),
  BULLPEN_MODEL_OPTIONS: optionsSetting.optional(),
  BULLPEN_MODEL_TIMEOUT_SECONDS: positiveNumber.max(86_400).default(DEFAULT_TIMEOUT_SECONDS),
};

export const modelSettings = (env: Environment) => readSettings(env, SETTINGS);
type ModelSettings = ReturnType<typeof modelSettings>;

/** The name in the agent's definition. It does not depend on the settings. */
export const declaredModelName = (agent: ModelUser) => declaredChoice(agent)?.name ?? DEFAULT_MODEL;

/** The names of the secrets that the agent's model may read, apart from `OPENAI_API_KEY`. */
export function modelSecretNames(agent: ModelUser): string[] {
  const declared = declaredChoice(agent)?.keySetting;
  return [...(declared ? [declared] : []), `${settingPrefix(agent)}_KEY`];
}

export function defaultChoice(settings: ModelSettings): ResolvedChoice {
  const { BULLPEN_MODEL: name, BULLPEN_MODEL_API: api, OPENAI_BASE_URL: baseUrl } = settings;
  const names = {
    key: "OPENAI_API_KEY",
    baseUrl: "OPENAI_BASE_URL",
    model: "BULLPEN_MODEL",
    api: "BULLPEN_MODEL_API",
  };
  return {
    name,
    api,
    price: settings.BULLPEN_MODEL_PRICE ?? KNOWN_PRICES[name],
    options: settings.BULLPEN_MODEL_OPTIONS ?? {},
    service: { baseUrl, key: settings.OPENAI_API_KEY, settingNames: names },
    needsKey: api === "responses" || baseUrl === OPENAI_URL,
  };
}

export function resolveChoice(agent: ModelUser, env: Environment, base: ResolvedChoice): ResolvedChoice {
  const layers = [definitionLayer(agent, env, base), settingsLayer(agent, env)];
  return layers.reduce(overlay, base);
}

/** What a definition or the settings say of a model, with the names to mention in an error if it is wrong. */
interface Layer extends Omit<z.output<typeof choiceSchema>, "name" | "keySetting"> {
  name?: string | undefined;
  key?: string | undefined;
  needsKey?: boolean;
  names: SettingNames;
}

/**
 * A layer that names another service inherits nothing, least of all a key. One that names another model
 * inherits no price and no options.
 */
function overlay(under: ResolvedChoice, layer: Layer): ResolvedChoice {
  const { baseUrl = under.service.baseUrl, name = under.name, key, names } = layer;
  const isOtherService = baseUrl !== under.service.baseUrl;
  if (isOtherService && !layer.name)
    throw badSetting(`${names.baseUrl} needs ${names.model}, the model's name there.`);
  const sameModel = !isOtherService && name === under.name;
  const ownService = isOtherService || key !== undefined || layer.needsKey;
  const model = layer.name ? names.model : under.service.settingNames.model;
  return {
    name,
    api: layer.api ?? (isOtherService ? (baseUrl === OPENAI_URL ? "responses" : "chat") : under.api),
    price: layer.price ?? (sameModel ? under.price : KNOWN_PRICES[name]),
    options: layer.options ?? (sameModel ? under.options : {}),
    service: ownService
      ? { baseUrl, key, settingNames: { ...names, model } }
      : { ...under.service, settingNames: { ...under.service.settingNames, model } },
    needsKey: ownService ? layer.needsKey || baseUrl === OPENAI_URL : under.needsKey,
  };
}

function definitionLayer(agent: ModelUser, env: Environment, { service }: ResolvedChoice): Layer {
  const { keySetting, ...choice } = declaredChoice(agent) ?? {};
  const prefix = settingPrefix(agent);
  const names = {
    key: keySetting ?? `${prefix}_KEY with ${prefix}_URL`,
    baseUrl: `${agent.name}'s model.baseUrl`,
    model: `${agent.name}'s model`,
    api: `${prefix}_API`,
  };
  if (!keySetting) return { ...choice, names };
  const elsewhere = "baseUrl" in choice && choice.baseUrl !== service.baseUrl;
  if (keySetting === service.settingNames.key && elsewhere) {
    throw badSetting(`${keySetting} goes only to OPENAI_BASE_URL. Give ${names.model} another keySetting.`);
  }
  return { ...choice, key: readSetting(env, keySetting, z.string()), needsKey: true, names };
}

function settingsLayer(agent: ModelUser, env: Environment): Layer {
  const model = settingPrefix(agent);
  const names = { model, baseUrl: `${model}_URL`, key: `${model}_KEY`, api: `${model}_API` };
  const layer = {
    name: readSetting(env, model, z.string()),
    api: readSetting(env, names.api, apiSchema),
    baseUrl: readSetting(env, names.baseUrl, serviceUrl),
    key: readSetting(env, names.key, z.string()),
    price: readSetting(env, `${model}_PRICE`, priceSetting),
    options: readSetting(env, `${model}_OPTIONS`, optionsSetting),
    names,
  };
  if (layer.key && !layer.baseUrl) throw badSetting(`${names.key} needs ${names.baseUrl}, where it may go.`);
  return layer;
}

function declaredChoice({ name, model }: ModelUser): z.output<typeof choiceSchema> | undefined {
  if (model === undefined) return undefined;
  const field = `${name}'s model`;
  const choice = typeof model === "string" ? { name: model } : model;
  return parseOrRefuse(z.object({ [field]: choiceSchema }), { [field]: choice }, "bad_agency")[field];
}

const settingPrefix = (agent: ModelUser) => `BULLPEN_${agent.name.toUpperCase()}_MODEL`;

const badSetting = (message: string) => new BullpenError("bad_setting", message);

function readSetting<Value>(env: Environment, name: string, schema: z.ZodType<Value>): Value | undefined {
  return readSettings(env, { [name]: schema.optional() })[name];
}
