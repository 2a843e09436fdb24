import { spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { deskScript } from "../support/desk-script.ts";
import { CLI, startNode } from "../support/process.ts";
import { clientOf, gate, startSurroundings } from "../support/server.ts";
import { collect, insist } from "./insist.ts";

const DISK_BYTES = 8 * 2 ** 20;
const MOUNT = `mount -t tmpfs -o size=${DISK_BYTES} disk "$BULLPEN_DATA"`;
const IN_OWN_NAMESPACE = ["unshare", "--map-root-user", "--mount", "sh", "-c"];
const canMount = spawnSync("env", [...IN_OWN_NAMESPACE, "mount -t tmpfs disk /tmp"]).status === 0;

/** The server with its data and its log on a small filesystem, which only it has and which goes with it. */
async function serveOnSmallDisk(env: { BULLPEN_DATA: string } & Record<string, string>) {
  const script = `${MOUNT} && exec "$0" "$1" serve 2>"$BULLPEN_DATA/log"`;
  const command = ["env", ...IN_OWN_NAMESPACE, script, process.execPath, CLI];
  const started = startNode(
    ["-e", `process.execve("/usr/bin/env", ${JSON.stringify(command)}, process.env)`],
    { env },
  );
  const [, url] = await started.printed(/listening on (\S+)\n/);
  return { ...clientOf(url!), filler: `/proc/${started.child.pid}/root${env.BULLPEN_DATA}/filler` };
}

test("a full disk gives a 503, loses nothing that was accepted, and work goes on once there is room", async ({
  skip,
}) => {
  skip(!canMount, "It needs Linux with user namespaces, to mount a small filesystem.");
  const beforeTheBuy = gate();
  const { env } = await startSurroundings(async (turn) => {
    if (turn.message.includes("buy") && turn.results.length === 1) await beforeTheBuy.pass();
    return deskScript(turn);
  });
  const server = await serveOnSmallDisk({ ...env, BULLPEN_LEASE_SECONDS: "2", BULLPEN_LOG_LEVEL: "info" });
  const buying = await server.call("SendMessage", { recipient: "Trader", message: "buy 1 share of Amazon" });
  await beforeTheBuy.reached;
  expect(() => writeFileSync(server.filler, Buffer.alloc(DISK_BYTES))).toThrow("ENOSPC");

  // The database may have a little room left inside its own files.
  const question = (number: number) => ({
    recipient: "Trader",
    message: "What do I hold?",
    request_id: `q${number}`,
  });
  const accepted: string[] = [buying.task_id];
  let response = await server.post("SendMessage", question(accepted.length));
  while (response.status === 200) {
    accepted.push(((await response.json()) as any).task_id);
    response = await server.post("SendMessage", question(accepted.length));
  }
  expect(response.status).toBe(503);
  expect(response.headers.get("retry-after")).toBe("5");
  expect(await response.json()).toMatchObject({
    error: { message: expect.stringContaining("disk is full") },
  });

  beforeTheBuy.open();
  // Until the lease has run out, so that commits, renewals, claims and log lines have all met the full disk.
  expect(await server.call("GetResponse", { task_id: buying.task_id, wait_seconds: 4 })).toMatchObject({
    status: "running",
    trades: [],
  });
  expect((await server.call("ListTasks")).tasks).toHaveLength(accepted.length);

  rmSync(server.filler);
  accepted.push((await insist(server, "SendMessage", question(accepted.length))).task_id);
  for (const taskId of accepted) expect(await collect(server, taskId)).toMatchObject({ status: "completed" });
  expect((await server.call("ListTransactions")).transactions).toHaveLength(1);
});
