import { existsSync } from "node:fs";
import { registerHooks } from "node:module";
import { extname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Agency } from "../actions/plugin.ts";
import { BullpenError } from "../core/errors.ts";

const BUILT_IN = new Map<string, () => Promise<{ default: Agency }>>([
  ["desk", () => import("../agencies/desk/agency.ts")],
  ["bitinvest", () => import("../agencies/bitinvest/agency.ts")],
]);

/** The module behind an entry of this package, such as "bullpen-agency/plugins/market". */
function ownModule(specifier: string): string | undefined {
  const [isOwn, entry = "lib"] = /^bullpen-agency(?:\/(.+))?$/.exec(specifier) ?? [];
  const path = `../${entry}${entry.startsWith("plugins/") ? "/index" : ""}${extname(import.meta.filename)}`;
  return isOwn && new URL(path, import.meta.url).href;
}

/** A built-in agency by its name, or the default export of the module at a path. */
export async function loadAgency(nameOrPath: string): Promise<Agency> {
  const builtIn = BUILT_IN.get(nameOrPath.toLowerCase());
  if (builtIn) return (await builtIn()).default;

  const candidates = ["agency.ts", "agency.js", "."].map((file) => resolve(nameOrPath, file));
  const file = candidates.find((path) => /\.m?[jt]s$/.test(path) && existsSync(path));
  if (!file) {
    const names = [...BUILT_IN.keys()].join(", ");
    throw new BullpenError(
      "bad_setting",
      `BULLPEN_AGENCY: "${nameOrPath}" is neither a built-in agency (${names}) nor a module.`,
    );
  }
  const { default: agency } = await importWithThisLibrary(file);
  if (!agency?.chart)
    throw new BullpenError("bad_agency", `${file} must end with: export default defineAgency({ ... })`);
  return agency;
}

/** An agency must share its classes and services with the engine that runs it, wherever its file lies. */
async function importWithThisLibrary(file: string) {
  const hooks = registerHooks({
    resolve: (specifier, context, next) => next(ownModule(specifier) ?? specifier, context),
  });
  return import(pathToFileURL(file).href).finally(() => hooks.deregister());
}
