import type { Action } from "../actions/action.ts";
import { type Agency, actionsOf, hooksOf, type Plugin, withDependencies } from "../actions/plugin.ts";
import { mistake, refuseDuplicates } from "../core/definitions.ts";
import type { EngineSetup } from "../engine/setup.ts";
import { modelSecretNames } from "../models/service.ts";
import type { Service } from "../platform.ts";
import { approvals } from "../plugins/approvals/index.ts";
import { backup } from "../plugins/backup/index.ts";
import { claims } from "../plugins/claims/index.ts";
import { files } from "../plugins/files/index.ts";
import { keys } from "../plugins/keys/index.ts";
import { knowledge } from "../plugins/knowledge/index.ts";
import { notify } from "../plugins/notify/index.ts";
import { oauth } from "../plugins/oauth/index.ts";
import { schedules } from "../plugins/schedules/index.ts";
import { tasks } from "../plugins/tasks/index.ts";
import type { AnyCollection } from "../store/collection.ts";

/** More tools than this confuse a calling model. */
const MAX_CHAT_ACTIONS = 24;

/** Every agency has these. Tasks come first, so that erasing a store stops its workers before anything else goes. */
const STANDARD_PLUGINS: readonly Plugin[] = [
  tasks,
  claims,
  approvals,
  knowledge,
  files,
  schedules,
  notify,
  keys,
  oauth,
  backup,
];

/** Everything that a deployment of one agency is made of. It needs no settings and no store. */
export interface Catalog {
  /** With the standard plug-ins. */
  readonly agency: Agency;
  readonly actions: readonly Action[];
  readonly hooks: EngineSetup["hooks"];
  readonly services: readonly Service[];
  readonly collections: readonly AnyCollection[];
  /** The names of the secret settings, apart from the operator's token. */
  readonly secrets: readonly string[];
}

export function catalogOf(defined: Agency): Catalog {
  const plugins = distinct([...withDependencies(STANDARD_PLUGINS), ...defined.plugins]);
  const added = new Map(
    defined.chart.agents.map((agent) => [agent, plugins.flatMap(({ tools }) => tools?.(agent) ?? [])]),
  );
  const agency: Agency = { ...defined, plugins, addedTools: (agent) => added.get(agent) ?? [] };
  const actions = distinct(plugins.flatMap((plugin) => actionsOf(plugin, agency)));
  const services = distinct([
    ...plugins.flatMap((plugin) => plugin.services ?? []),
    ...[...added.values()].flat().flatMap((tool) => ("service" in tool && tool.service) || []),
  ]);
  const collections = distinct([...plugins, ...services].flatMap((part) => part.collections ?? []));
  const secrets = distinct([
    ...[...services, ...plugins].flatMap((part) => part.secrets ?? []),
    ...agency.chart.agents.flatMap(modelSecretNames),
  ]);
  refuseDuplicates("plug-ins", namesOf(plugins.slice(0, -1)));
  refuseDuplicates("actions", namesOf(actions));
  refuseDuplicates("collections", namesOf(collections));
  if (actions.filter(({ audience }) => audience === "chat").length > MAX_CHAT_ACTIONS)
    throw mistake(`There are more than ${MAX_CHAT_ACTIONS} chat actions. Give some the audience "owner".`);
  const hooks = plugins.filter((plugin) => plugin.hooks).map((plugin) => hooksOf(plugin, agency));
  return { agency, actions, hooks, services, collections, secrets };
}

const distinct = <Item>(items: readonly Item[]) => [...new Set(items)];

const namesOf = (named: readonly { name: string }[]) => named.map(({ name }) => name);
