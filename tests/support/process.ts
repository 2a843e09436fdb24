import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import type { Environment } from "../../functions/core/settings.ts";
import { scratchFolder } from "./platform.ts";
import { clientOf } from "./server.ts";

export const ROOT = join(import.meta.dirname, "../..");
export const CLI = join(ROOT, "functions/cli/main.ts");
/** Saves each process from compiling the product again. */
const NODE_COMPILE_CACHE = join(ROOT, "node_modules/.cache/compiled");

interface ProcessOptions {
  env?: Environment;
  /** By default an empty folder, so that no `.env` of the developer's is read. */
  cwd?: string;
}

/** Starts Node on a script with only the given settings, and kills it when the test ends. */
export function startNode(args: readonly string[], { env, cwd = scratchFolder() }: ProcessOptions = {}) {
  const child = spawn(process.execPath, args, {
    cwd,
    env: {
      PATH: process.env.PATH,
      NODE_COMPILE_CACHE,
      METADATA_SERVER_DETECTION: "none",
      BULLPEN_MARKET: "simulated",
      ...env,
    },
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  const exited = once(child, "close").then(([code]) => ({ code: code as number | null, ...output }));
  const kill = (signal: NodeJS.Signals = "SIGKILL") => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(async () => void (await kill()));

  /** Waits for standard output to match. */
  const printed = (pattern: RegExp) =>
    new Promise<RegExpExecArray>((resolve, reject) => {
      const check = () => {
        const match = pattern.exec(output.stdout);
        if (match) resolve(match);
      };
      child.stdout.on("data", check);
      check();
      exited.then(({ stderr }) =>
        reject(new Error(`The process ended without printing ${pattern}: ${stderr}`)),
      );
    });
  return { child, output, exited, kill, printed };
}

/** Runs `bullpen ARGS` to its end. */
export const bullpen = (args: readonly string[], options?: ProcessOptions) =>
  startNode([CLI, ...args], options).exited;

/** `bullpen serve` in a process of its own. */
export async function spawnServer(env: Environment, cwd?: string, command = CLI) {
  const started = startNode([command, "serve"], { env, cwd });
  const [, url] = await started.printed(/listening on (\S+)\n/);
  return { ...started, ...clientOf(url!) };
}

/** Runs shell commands, stopping at the first that fails, and gives what they printed. */
export async function runShell(commands: string, cwd: string): Promise<string> {
  return (await promisify(execFile)("sh", ["-ec", commands], { cwd })).stdout;
}
