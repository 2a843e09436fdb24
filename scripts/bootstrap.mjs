// Every npm script starts here, so that a fresh clone works: find Node 24, install the locked
// packages, then run the TypeScript entry named by the first argument. This file is plain
// JavaScript because it has to run on the old Node that it replaces.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const NODE_MAJOR = 24;
const script = fileURLToPath(import.meta.url);
const root = dirname(dirname(script));

function stop(message) {
  process.stderr.write(`${message}\n`);
  process.exit(1);
}

/** Set-up output goes to standard error, since standard output may carry a key or MCP messages. */
function setUp(command, args) {
  const shell = process.platform === "win32";
  return spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], shell }).status === 0;
}

function provideNode() {
  const prefix = join(root, ".node");
  const bin = join(prefix, "bin");
  const create = ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", `nodejs=${NODE_MAJOR}`];
  if (!existsSync(join(bin, "node")) && !setUp("micromamba", create)) {
    stop(
      `Bullpen needs Node ${NODE_MAJOR} or newer, and this is ${process.version}. ` +
        `Install it from https://nodejs.org, or run: nvm install ${NODE_MAJOR}`,
    );
  }
  return bin;
}

function rerunWith(bin) {
  const child = spawn(join(bin, "node"), [script, ...process.argv.slice(2)], {
    stdio: "inherit",
    env: { ...process.env, PATH: `${bin}${delimiter}${process.env.PATH}` },
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}

function installPackages() {
  const stamp = join(root, "node_modules", ".bullpen-lock");
  const lockfile = readFileSync(join(root, "package-lock.json"));
  const wanted = createHash("sha256").update(lockfile).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  process.stderr.write("Installing packages...\n");
  if (!setUp("npm", ["ci", "--include=dev", "--ignore-scripts"])) stop("npm ci failed; see above.");
  writeFileSync(stamp, wanted);
}

/** npm passes a signal only to the shell that it started, which may die without passing it on. */
function stopWithParent() {
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || process.kill(process.pid, "SIGTERM"), 200).unref();
}

// npm runs `prepare` after every install. It has nothing to build with in a deployment or a packed
// copy, and must not start a second install inside the first.
const { npm_lifecycle_event: event, npm_command: command } = process.env;
const afterInstall = event === "prepare" && command !== "pack" && command !== "publish";
const buildNeeds = ["tsconfig.build.json", ...(afterInstall ? ["node_modules/typescript"] : [])];
if (event === "prepare" && !buildNeeds.every((path) => existsSync(join(root, path)))) process.exit(0);

if (event) stopWithParent();
if (Number.parseInt(process.versions.node, 10) < NODE_MAJOR) {
  rerunWith(provideNode());
} else {
  if (!afterInstall) installPackages();
  const entry = join(root, process.argv[2]);
  process.argv.splice(1, 2, entry);
  await import(pathToFileURL(entry).href);
}
