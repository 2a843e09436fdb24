// A PostgreSQL server of the benchmark's own, on loopback, from the programs on PATH.
import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { freePort } from "../support/firestore-emulator.ts";
import { scratch } from "./measure.ts";

const NOBODY = 65_534;
/** Linux reports CPU time in hundredths of a second. */
const TICK_MS = 10;

export async function startPostgres(stack: AsyncDisposableStack) {
  const folder = stack.use(scratch()).path;
  // PostgreSQL does not run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  const [password, port] = [randomUUID(), await freePort()];
  writeFileSync(join(folder, "password"), password);
  const flags = ["--username=bench", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8"];
  const { error, status, stderr } = spawnSync("initdb", [...flags, "--no-sync", "data"], options);
  if (status !== 0) {
    throw new Error(
      `PostgreSQL could not be set up: ${error?.message ?? stderr}\n` +
        "Install it from Debian or conda-forge and put `initdb` and `postgres` on PATH, or leave DBOS out with BENCH_ONLY.",
    );
  }
  const settings = [
    "--listen_addresses=127.0.0.1",
    `--port=${port}`,
    "--unix_socket_directories=",
    // The other peers' SQLite does not wait for the disk at each commit either.
    "--synchronous_commit=off",
  ];
  const server = spawn("postgres", ["-D", "data", ...settings], options);
  const exited = once(server, "exit");
  stack.defer(async () => {
    server.kill("SIGINT");
    await exited;
  });
  const log: string[] = [];
  await new Promise<void>((ready, fail) => {
    createInterface(server.stderr).on("line", (line) => {
      log.push(line);
      if (line.includes("ready to accept connections")) ready();
    });
    exited.then(() => fail(new Error(`PostgreSQL ended:\n${log.join("\n")}`)), fail);
  });
  return {
    url: `postgresql://bench:${password}@127.0.0.1:${port}/bench`,
    version: /PostgreSQL [\d.]+/.exec(log.join())?.[0],
    cpuMs: () => familyCpuMs(server.pid!),
  };
}

/** The CPU time of a process and its children, including those that have ended. */
function familyCpuMs(pid: number): number {
  let ticks = 0;
  for (const id of readdirSync("/proc").filter(Number)) {
    const fields = statusOf(id);
    if (Number(id) === pid || fields[1] === pid) ticks += fields.slice(11, 15).reduce((a, b) => a + b);
  }
  return ticks * TICK_MS;
}

/** The fields of /proc/ID/stat that follow the program's name, or none if the process has just ended. */
function statusOf(id: string): number[] {
  try {
    return readFileSync(`/proc/${id}/stat`, "utf8").split(") ").at(-1)!.split(" ").map(Number);
  } catch {
    return [];
  }
}
