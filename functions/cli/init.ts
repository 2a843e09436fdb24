import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Command } from "commander";
import { BullpenError } from "../core/errors.ts";
import { jsonFileText } from "../core/text.ts";
import { ownPackage, PACKAGE_ROOT } from "./own-package.ts";

const IGNORED_BY_GIT = ["node_modules/", ".bullpen/", ".env", ".firebase/", "*.local", "*.log"];

export const initCommand = new Command("init")
  .description("make a project with a small agency, its test and its Firebase files")
  .argument("[folder]", "a new or empty folder", ".")
  .option("--no-install", "leave npm install for later")
  .action(async (given: string, { install }: { install: boolean }) => {
    const folder = resolve(given);
    const taken = existsSync(folder) && readdirSync(folder).filter((name) => name !== ".git")[0];
    if (taken)
      throw new BullpenError("conflict", `${given} already holds ${taken}. Name a new or empty folder.`);

    const vendor = join(folder, "vendor");
    mkdirSync(vendor, { recursive: true });
    npm(["pack", "--pack-destination", vendor], PACKAGE_ROOT);
    cpSync(join(PACKAGE_ROOT, "template"), folder, { recursive: true });
    const { FIREBASE_FILES } = await import("../runtime/cloud-files.ts");
    const files = {
      ...FIREBASE_FILES,
      "package.json": jsonFileText(manifest(basename(folder), `file:vendor/${readdirSync(vendor)[0]}`)),
      ".gitignore": `${IGNORED_BY_GIT.join("\n")}\n`,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    if (install) npm(["install"], folder);
    console.log(
      `Made ${folder}. Its agents are in agency.ts. There, run: ${install ? "" : "npm install && "}npm test`,
    );
  });

/** Bullpen is not on the registry, so the project depends on a copy that travels with it. */
function manifest(folderName: string, tarball: string) {
  const { name, dependencies, devDependencies } = ownPackage;
  return {
    name:
      folderName
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, "-")
        .replace(/^-|-$/g, "") || "agency",
    private: true,
    type: "module",
    main: "index.js",
    engines: { node: "24" },
    scripts: {
      start: "bullpen serve",
      // An older Node finds no .ts tests and would report success; the command refuses that Node.
      pretest: "bullpen --version",
      test: "tsc && node --test",
      schema: "bullpen schema",
      deploy: "bullpen deploy",
    },
    dependencies: {
      [name]: tarball,
      "@google-cloud/functions-framework": dependencies["@google-cloud/functions-framework"],
      "firebase-functions": dependencies["firebase-functions"],
    },
    devDependencies: {
      "@types/node": devDependencies["@types/node"],
      preact: dependencies.preact,
      typescript: devDependencies.typescript,
    },
  };
}

function npm(args: readonly string[], cwd: string): void {
  // On Windows npm is a script that needs a shell, and a shell needs the quotes.
  const shell = process.platform === "win32";
  const words = [...args, "--loglevel=error"].map((word) => (shell ? `"${word}"` : word));
  const { status } = spawnSync("npm", words, { cwd, shell, stdio: ["ignore", "ignore", "inherit"] });
  if (status !== 0) throw new BullpenError("command_failed", `npm ${args[0]} failed in ${cwd}.`);
}
