import { isoTime } from "../core/clock.ts";
import { BullpenError, publicError } from "../core/errors.ts";
import { bundleDashboard } from "../dashboard/bundle.ts";
import type { Agent } from "../engine/agent.ts";
import { taskRecords } from "../engine/records.ts";
import { sourcesOf } from "../engine/toolbox.ts";
import { modelService } from "../models/service.ts";
import type { Platform } from "../platform.ts";
import type { Runtime } from "./runtime.ts";
import { runtimeSettings } from "./settings.ts";

const SERVER_TIMEOUT_MS = 20_000;

export interface Finding {
  check: string;
  status: "ok" | "warning" | "failed";
  detail: string;
}

/** Says what it found, or throws why it failed. */
type Check = () => Promise<string | { warning: string }>;

/** Tries each key and service for real, all at once. */
export function diagnose({ platform, agency, services }: Runtime): Promise<Finding[]> {
  const { agents } = agency.chart;
  const checks: [string, Check][] = [
    ["Store", () => checkStore(platform)],
    ...agents.map((agent): [string, Check] => [`${agent.name}'s model`, () => checkModel(platform, agent)]),
    ...services.flatMap((service) => Object.entries(service.checks?.(platform.use(service)) ?? {})),
    ...[...new Set(agents.flatMap(sourcesOf))].map((source): [string, Check] => [
      `Tools of ${source.name}`,
      async () => (await source.tools(platform)).map(({ name }) => name).join(", ") || "none",
    ]),
    ...agency.plugins
      .flatMap(({ secrets = [] }) => secrets)
      .map((name): [string, Check] => [name, () => checkSecret(platform, name)]),
    ["Dashboard", () => bundleDashboard(agency).then(() => "builds")],
    ["Public address", () => checkServer(platform)],
  ];
  return Promise.all(
    checks.map(([check, run]) =>
      run().then(
        (found): Finding =>
          typeof found === "string"
            ? { check, status: "ok", detail: found }
            : { check, status: "warning", detail: found.warning },
        (error): Finding => ({ check, status: "failed", detail: publicError(error, platform.log).message }),
      ),
    ),
  );
}

async function checkStore({ store, env, newId }: Platform): Promise<string> {
  await store.transact((tx) => tx.delete(taskRecords, newId()), { durable: true });
  return `${runtimeSettings(env).BULLPEN_STORE} takes writes`;
}

async function checkModel(platform: Platform, agent: Agent): ReturnType<Check> {
  const { model, shutdownDate } = await platform.use(modelService).check(agent);
  if (!shutdownDate) return `${model} answers`;
  const tense = shutdownDate > isoTime(platform.clock.now()) ? "will be" : "was due to be";
  return { warning: `${model} ${tense} retired on ${shutdownDate}. Choose another with BULLPEN_MODEL.` };
}

async function checkSecret({ env }: Platform, name: string): Promise<string> {
  if (!env[name]?.trim()) throw new BullpenError("bad_setting", `The agency needs it. Set ${name} in .env.`);
  return "is set";
}

async function checkServer({ env, fetch }: Platform): Promise<string> {
  const url = runtimeSettings(env).BULLPEN_URL;
  if (!url) return "none; ChatGPT and Claude need BULLPEN_URL to reach the server";
  const response = await fetch(`${url}/health`, { signal: AbortSignal.timeout(SERVER_TIMEOUT_MS) }).catch(
    () => null,
  );
  await response?.body?.cancel();
  if (!response?.ok)
    throw new BullpenError("unavailable", `${url}/health does not answer. Check BULLPEN_URL.`);
  return `${url} answers`;
}
