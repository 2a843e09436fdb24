// Everything about a deploy that can be settled on this machine, without signing in.
import { existsSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { z } from "zod";
import { parseOrRefuse } from "../../core/errors.ts";
import { type Catalog, catalogOf } from "../../runtime/catalog.ts";
import { cloudSettings } from "../../runtime/cloud-settings.ts";
import { loadAgency } from "../../runtime/load-agency.ts";
import { createRuntime } from "../../runtime/runtime.ts";
import { localEnvironment, publicOrigin, runtimeSettings } from "../../runtime/settings.ts";
import { SqliteStore } from "../../store/sqlite.ts";
import { aligned } from "../terminal.ts";
import {
  readFirebaseConfig,
  readProjectAliases,
  refusePrivateFiles,
  uploadedFiles,
} from "./project-folder.ts";
import { type CarriedSettings, carriedSettings } from "./settings.ts";

export interface DeployOptions {
  project?: string;
  url?: string;
  without?: string[];
  sharedProject?: boolean;
  dryRun?: boolean;
}

export interface Plan extends CarriedSettings {
  catalog: Catalog;
  /** Undefined until the operator has named a project once. */
  projectId: string | undefined;
  /** An address of the operator's own, in place of the function's. */
  url: string | undefined;
  region: string;
  codebase: string;
  configFolder: string;
  dataFolder: string;
  files: string[];
  /** The start-up lines of the services, by label, which say what will be on and what off. */
  description: Record<string, string>;
}

const targetSchema = z.object({
  "--project": z
    .string()
    .regex(/^[a-z][a-z0-9-]{4,29}$/, "give the project's id, not its name")
    .optional(),
  "--url": publicOrigin.optional(),
});

export async function makePlan({ project, url, without = [] }: DeployOptions): Promise<Plan> {
  const config = readFirebaseConfig();
  const env = { ...localEnvironment(), ...Object.fromEntries(without.map((name) => [name, ""])) };
  const { BULLPEN_AGENCY, BULLPEN_DATA } = runtimeSettings(env);
  const catalog = catalogOf(await loadAgency(BULLPEN_AGENCY));
  const named = readProjectAliases().projects[project ?? "default"] ?? project;
  const target = parseOrRefuse(targetSchema, {
    "--project": named?.startsWith("demo-") ? undefined : named,
    "--url": url,
  });

  // The functions run beside the database, unless that is in a multi-region such as eur3.
  const beside = config.firestore.location?.includes("-") ? config.firestore.location : undefined;
  const region = cloudSettings({ ...env, BULLPEN_REGION: env.BULLPEN_REGION || beside }).BULLPEN_REGION;
  const carried = carriedSettings({ ...env, BULLPEN_REGION: region }, catalog);

  const files = uploadedFiles();
  const localToken = join(BULLPEN_DATA, "token");
  refusePrivateFiles(files, {
    ...carried.secrets,
    ...(existsSync(localToken) && { "this machine's token": readFileSync(localToken, "utf8").trim() }),
  });
  return {
    ...carried,
    catalog,
    projectId: target["--project"],
    url: target["--url"],
    region,
    codebase: config.functions.codebase,
    configFolder: config.functions.configDir,
    dataFolder: BULLPEN_DATA,
    files,
    description: await tryStartUp(catalog, carried),
  };
}

/** Starts the services with only the settings that will be deployed, so that a wrong one fails here. */
async function tryStartUp({ agency }: Catalog, carried: CarriedSettings): Promise<Record<string, string>> {
  const env = { ...carried.settings, ...carried.secrets };
  const runtime = await createRuntime({ agency, env, store: new SqliteStore(":memory:"), dispatch() {} });
  const description = runtime.describe();
  await runtime.platform.close();
  return description;
}

export function describePlan(plan: Plan): string {
  const topLevel = new Set(plan.files.map((file) => file.split(sep)[0]));
  const lines = {
    Project: plan.projectId ?? "not chosen yet; pass --project ID",
    ...plan.description,
    Secrets: Object.keys({ BULLPEN_TOKEN: "", ...plan.secrets }).join(", "),
    Settings: Object.keys(plan.settings).join(", "),
    ...(plan.leftBehind.length > 0 && {
      "Not sent": `${plan.leftBehind.join(", ")} (a setting's name starts with BULLPEN_; a secret is declared by the agency)`,
    }),
    Upload: [...topLevel].join(", "),
  };
  const title = `${plan.catalog.agency.name}, as the functions api, worker and tick in ${plan.region}`;
  return `${title}\n${aligned(Object.entries(lines), "  ")}`;
}
