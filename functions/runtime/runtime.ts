import { OPERATOR_CALLER } from "../actions/action.ts";
import { actionTools } from "../actions/action-tools.ts";
import { type Backend, type Invocation, invoke } from "../actions/invoke.ts";
import type { Agency } from "../actions/plugin.ts";
import { BullpenError } from "../core/errors.ts";
import { Engine } from "../engine/engine.ts";
import type { EngineSetup } from "../engine/setup.ts";
import { readLimits } from "../engine/usage.ts";
import { modelService } from "../models/service.ts";
import type { OpenPlatform } from "../platform.ts";
import { describeBudget } from "../plugins/keys/index.ts";
import { type Catalog, catalogOf } from "./catalog.ts";
import { deployChecks } from "./cloud-check.ts";
import { loadAgency } from "./load-agency.ts";
import { openPlatform, type PlatformOptions } from "./open-platform.ts";
import { runtimeSettings } from "./settings.ts";
import { WORKER_ID } from "./worker-id.ts";

export interface RuntimeOptions extends PlatformOptions {
  /** In place of the one that `BULLPEN_AGENCY` names. */
  agency?: Agency;
  dispatch: EngineSetup["dispatch"];
}

export interface Runtime extends Backend, Catalog {
  readonly platform: OpenPlatform;
  /** The periodic work other than the sweep. Each job is safe to run in many instances at once, and none rejects. */
  readonly ticks: readonly (() => Promise<void>)[];
  /** What is in use and what is off, by label. */
  describe(): Record<string, string>;
}

/** The one place where the parts are put together, for one machine and for Firebase alike. */
export async function createRuntime(options: RuntimeOptions): Promise<Runtime> {
  const settings = runtimeSettings(options.env);
  const limits = readLimits(options.env);
  const catalog = catalogOf(options.agency ?? (await loadAgency(settings.BULLPEN_AGENCY)));
  const { agency, hooks, services } = catalog;
  const platform = await openPlatform(options, [...catalog.collections, deployChecks]);
  // Describing each agent's model also finds a wrong setting for it.
  const describeModels = () => platform.use(modelService).describe(agency.chart.agents);
  try {
    for (const service of services) platform.use(service);
    describeModels();
  } catch (error) {
    await platform.close();
    throw error;
  }
  const entryTools = actionTools(agency, catalog.actions, () => backend);
  const engine: Engine = new Engine({
    platform,
    team: {
      ...agency,
      addedTools: (agent) => [
        ...(agent === agency.chart.entry ? entryTools : []),
        ...(agency.addedTools?.(agent) ?? []),
      ],
    },
    limits,
    leaseMs: settings.BULLPEN_LEASE_SECONDS * 1000,
    workerId: WORKER_ID,
    hooks,
    dispatch: options.dispatch,
  });

  const backend = { ...catalog, platform, engine };
  return {
    ...backend,
    ticks: ticksOf(backend),
    describe: () =>
      Object.assign(
        {},
        ...services.map((service) => service.describe?.(platform.use(service))),
        { Budget: describeBudget(platform.use, agency.chart.agents) },
        describeModels(),
      ),
  };
}

function ticksOf(backend: Backend & Catalog): Runtime["ticks"] {
  const { platform, agency, services, collections } = backend;
  const purge = async () => {
    for (const collection of collections) {
      if (collection.expiresAt) await platform.store.purgeExpired(collection, platform.clock.now());
    }
  };
  const ticks = [
    purge,
    ...agency.plugins.filter(({ tick }) => tick).map((plugin) => async () => plugin.tick?.(backend)),
    ...services
      .filter(({ tick }) => tick)
      .map((service) => async () => service.tick?.(platform.use(service))),
  ];
  return ticks.map(
    (tick) => () => tick().catch((err) => platform.log.error({ err }, "background work failed")),
  );
}

export function actionNamed({ actions }: Backend, name: string) {
  const action = actions.find((known) => known.name === name);
  if (!action) throw new BullpenError("not_found", `This agency has no action named ${name}.`);
  return action;
}

/** Calls actions as the operator from inside the process, by the same path as a request. */
export function operatorClient(backend: Backend) {
  return async <Reply>(name: string, body: object = {}, emit?: Invocation["emit"]): Promise<Reply> => {
    const { reply } = await invoke(backend, actionNamed(backend, name), body, {
      caller: OPERATOR_CALLER,
      signal: new AbortController().signal,
      emit,
    });
    return reply as Reply;
  };
}
