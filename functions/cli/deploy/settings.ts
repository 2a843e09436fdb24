// Decides which of this machine's settings are carried over to the functions, and which of those are secrets.
import { isAbsolute, normalize } from "node:path";
import { BullpenError } from "../../core/errors.ts";
import type { Environment } from "../../core/settings.ts";
import { isBrowserAddress } from "../../plugins/research/index.ts";
import type { Catalog } from "../../runtime/catalog.ts";
import { dotenvSettings } from "../../runtime/settings.ts";
import { deployedPackages } from "./project-folder.ts";

export const TOKEN = "BULLPEN_TOKEN";
const MIN_TOKEN_LENGTH = 24;
const BROWSER = "BULLPEN_BROWSER";
const BROWSER_DRIVER = "@playwright/mcp";
const FETCH_ALLOW = "BULLPEN_FETCH_ALLOW";

/** These describe this machine, or the deploy sets them itself. */
const NOT_CARRIED = /^(PORT|BULLPEN_(HOST|DATA|STORE|URL|WORKERS|SECRETS))$/;
export const LOOKS_SECRET = /_(KEY|TOKEN|SECRET|PASSWORD)$/;
const LOOPBACK_URL = /^(http|ws)s?:\/\/(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)(:|\/|$)/i;
const PATH_SETTINGS = ["BULLPEN_AGENCY", "BULLPEN_MARKET"];

export interface CarriedSettings {
  /** For Secret Manager. */
  secrets: Record<string, string>;
  /** Plain configuration, which anyone who can see the functions can read. */
  settings: Record<string, string>;
  /** The other names in `.env`. They are not sent, since an unknown setting may be a secret. */
  leftBehind: string[];
}

export function carriedSettings(env: Environment, catalog: Catalog): CarriedSettings {
  const inFile = dotenvSettings();
  const carried: CarriedSettings = { secrets: {}, settings: {}, leftBehind: [] };
  // A key goes only to the base URL that it was set with, so that URL travels wherever it was set.
  const isBaseUrl = (name: string) =>
    name.endsWith("_BASE_URL") &&
    (name in inFile || catalog.secrets.includes(name.replace("BASE_URL", "API_KEY")));
  for (const name of Object.keys(env).sort()) {
    const value = env[name]?.trim();
    if (!value || NOT_CARRIED.test(name)) continue;
    if (name === BROWSER && !isHostedBrowser(value, catalog)) continue;
    // Unless it names all that may be reached, the list only opens hosts on this machine's own network.
    if (name === FETCH_ALLOW && env.BULLPEN_FETCH_PUBLIC?.trim() !== "off") continue;
    if (name === TOKEN || catalog.secrets.includes(name)) carried.secrets[name] = value;
    else if ((name.startsWith("BULLPEN_") && !LOOKS_SECRET.test(name)) || isBaseUrl(name)) {
      carried.settings[name] = value;
    } else if (name in inFile) carried.leftBehind.push(name);
  }
  const problem = firstProblem(carried, catalog);
  if (problem) throw new BullpenError("bad_setting", problem);
  return carried;
}

/** Only a browser on another machine is of use to the functions, and only to an agency that reads pages. */
const isHostedBrowser = (value: string, { secrets }: Catalog) =>
  secrets.includes(BROWSER) && isBrowserAddress(value) && !LOOPBACK_URL.test(value);

/** The addresses in a setting that the functions would connect to. They never call a page that may call them. */
function destinationsIn(name: string, value: string): string[] {
  if (name === FETCH_ALLOW) return value.split(/[\s,]+/).map((hostPort) => `http://${hostPort}`);
  return name === "BULLPEN_CORS_ORIGINS" ? [] : [value];
}

function firstProblem({ secrets, settings }: CarriedSettings, { agency }: Catalog): string | undefined {
  const unset = agency.plugins.flatMap((plugin) => plugin.secrets ?? []).find((name) => !secrets[name]);
  if (unset) return `${unset} is not set, and the agency needs it.`;
  const local = Object.entries(settings).find(([name, value]) =>
    destinationsIn(name, value).some((url) => LOOPBACK_URL.test(url)),
  );
  if (local) return `${local[0]} names this machine, which a deployed function cannot reach.`;
  const isOutside = (path = "") => isAbsolute(path) || normalize(path).startsWith("..");
  const outside = PATH_SETTINGS.find((name) => isOutside(settings[name]));
  if (outside)
    return `${outside}: give a relative path inside this folder, since only this folder is uploaded.`;
  // The trial start on this machine cannot catch this, because it finds the driver among the dev dependencies.
  if (secrets[BROWSER] && !deployedPackages().includes(BROWSER_DRIVER))
    return `${BROWSER} needs its driver in the functions. Run npm install --save-prod ${BROWSER_DRIVER}, or pass --without ${BROWSER}.`;
  if (secrets[TOKEN] && secrets[TOKEN].length < MIN_TOKEN_LENGTH)
    return `${TOKEN} needs ${MIN_TOKEN_LENGTH} characters or more on the internet. Unset it to have one made.`;
  return undefined;
}

/** In the dotenv dialect of the Firebase command, whose escapes are JSON's. */
export function dotenvText(settings: Environment): string {
  return Object.entries(settings)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}\n`)
    .join("");
}
