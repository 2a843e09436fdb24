// The Firebase project in a folder: its configuration, and the files that a deploy uploads.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, matchesGlob, resolve } from "node:path";
import { z } from "zod";
import { BullpenError, parseOrRefuse } from "../../core/errors.ts";
import { isExport } from "../../plugins/backup/index.ts";

/** Files are not searched for a shorter secret, such as a local model's dummy key, which could be in any text. */
const MIN_SEARCHED_SECRET_LENGTH = 16;

const configSchema = z.object({
  functions: z.object({
    source: z.literal("."),
    codebase: z.string(),
    configDir: z.string().refine((folder) => resolve(folder) !== resolve(), "name a folder of its own"),
    ignore: z.array(z.string()),
  }),
  firestore: z.object({ location: z.string().optional() }),
});

function readJsonFile<Shape extends z.ZodType>(file: string, shape: Shape): z.output<Shape> {
  try {
    return parseOrRefuse(shape, JSON.parse(new TextDecoder().decode(readFileSync(file))));
  } catch (error) {
    throw new BullpenError("bad_setting", `${file}: ${(error as Error).message}`);
  }
}

export function readFirebaseConfig(folder = ".") {
  const file = join(folder, "firebase.json");
  if (existsSync(file)) return readJsonFile(file, configSchema);
  throw new BullpenError(
    "bad_setting",
    "There is no firebase.json here. Deploy from a clone of Bullpen, or from a project that `bullpen init` made.",
  );
}

export function readProjectAliases(): { projects: Record<string, string> } {
  const shape = z.looseObject({ projects: z.record(z.string(), z.string()).default({}) });
  return existsSync(".firebaserc") ? readJsonFile(".firebaserc", shape) : { projects: {} };
}

/** The packages that are installed beside the functions. */
export function deployedPackages(): string[] {
  const shape = z.object({ dependencies: z.record(z.string(), z.string()).default({}) });
  return existsSync("package.json") ? Object.keys(readJsonFile("package.json", shape).dependencies) : [];
}

/** The files that the Firebase command would upload, relative to the folder. */
export function uploadedFiles(folder = "."): string[] {
  const { ignore } = readFirebaseConfig(folder).functions;
  const isIgnored = (path: string) =>
    ignore.some((glob) => matchesGlob(glob.includes("/") ? resolve(folder, path) : basename(path), glob));
  const walk = (path: string): string[] =>
    statSync(join(folder, path)).isDirectory()
      ? readdirSync(join(folder, path))
          .map((name) => join(path, name))
          .filter((entry) => !isIgnored(entry))
          .flatMap(walk)
      : [path];
  return walk(".");
}

/** Refuses an upload that holds private data. It looks inside the files, since no ignore list foresees every name. */
export function refusePrivateFiles(
  files: readonly string[],
  secrets: Readonly<Record<string, string>>,
): void {
  const searched = Object.entries(secrets).filter(([, value]) => value.length >= MIN_SEARCHED_SECRET_LENGTH);
  for (const file of files) {
    const bytes = readFileSync(file);
    const start = bytes.toString("latin1", 0, 400).replaceAll("\0", "");
    const found =
      (start.startsWith("SQLite format 3") && "a database") ||
      (isExport(start) && "an export") ||
      (/^\W*type": ?"service_account"|^-----BEGIN [A-Z ]*PRIVATE KEY/.test(start) && "a private key") ||
      searched.find(([, value]) => bytes.includes(value))?.[0];
    if (found) {
      throw new BullpenError(
        "private_file",
        `${file} holds ${found} and would be uploaded. Move it, or add it to functions.ignore in firebase.json.`,
      );
    }
  }
}
