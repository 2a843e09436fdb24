import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { elapsedMs, rounded, sized } from "../measure.ts";
import { newOwner } from "./action-cases.ts";
import { backtest, knowledgeSearch, newCompany, rebalance, report } from "./feature-cases.ts";
import { CLIENT_INFO, requireCases, type World, type Worlds } from "./world.ts";

const CLI = join(import.meta.dirname, "../../../functions/cli/main.ts");
const ROUNDS = sized(2, 1);

const optionsIn = ({ env, folder }: World) => ({
  cwd: folder,
  env: {
    PATH: process.env.PATH ?? "",
    HOME: process.env.HOME ?? "",
    METADATA_SERVER_DETECTION: "none",
    ...env,
  },
});
export const run = (world: World, ...args: string[]) =>
  promisify(execFile)(process.execPath, [CLI, ...args], { ...optionsIn(world), maxBuffer: 2 ** 26 });

async function untilListening(world: World): Promise<void> {
  const child = spawn(process.execPath, [CLI, "serve"], optionsIn(world));
  const exited = once(child, "exit");
  await Promise.race([
    once(child.stdout, "data"),
    exited.then(() => Promise.reject(new Error("serve ended."))),
  ]);
  child.kill();
  await exited;
}

async function callOverStdio(world: World, args: string[], name: string, input: object): Promise<void> {
  const client = new Client(CLIENT_INFO);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, ...args], ...optionsIn(world) }),
  );
  const result = await client.callTool({ name, arguments: { ...input } }).finally(() => client.close());
  if (result.isError) throw new Error(`${name}: ${JSON.stringify(result.content)}`);
}

const chat = (world: World, { recipient, message }: { recipient: string; message: string }) =>
  run(world, "chat", "--to", recipient, message);

/** Each gets the name of an owner that it may use up. */
const CASES: Record<string, (world: World, owner: string) => Promise<unknown>> = {
  serve: untilListening,
  chat: (world) => run(world, "chat", "--to", "Trader", "Anything to do?"),
  "chat, searching knowledge": (world) => chat(world, knowledgeSearch()),
  "chat, with backed figures": (world) => chat(world, report(world, true)),
  trace: (world) => run(world, "trace"),
  schema: (world) => run(world, "schema", "--out", randomUUID()),
  doctor: (world) => run(world, "doctor"),
  mcp: (world) => callOverStdio(world, ["mcp"], "GetAccount", {}),
  "mcp, GetCompany": (world) => callOverStdio(world, ["mcp"], "GetCompany", newCompany(world)),
  "mcp, Rebalance": (world) => callOverStdio(world, ["mcp"], "Rebalance", rebalance(world)),
  "mcp, Backtest": (world) => callOverStdio(world, ["mcp"], "Backtest", backtest(world)),
  "mcp, GetJournal": (world) => callOverStdio(world, ["mcp"], "GetJournal", {}),
  "mcp, ListAlerts": (world) => callOverStdio(world, ["mcp"], "ListAlerts", {}),
  "mcp, accounts": (world) => callOverStdio(world, ["mcp", "accounts"], "get_holdings", { name: "default" }),
  "key, create": (world, owner) => run(world, "key", "create", owner),
  "key, list": (world) => run(world, "key", "list"),
  "key, revoke": (world, owner) => run(world, "key", "revoke", owner),
  erase: (world, owner) => run(world, "erase", owner, "--yes"),
  "gpt-client": (world, owner) => run(world, "gpt-client", owner),
};

/** Timed with the backup, once. */
const BACKUP_COMMANDS = ["export", "import"];
/** These never open the store: their time is npm's and the Firebase CLI's. */
const WITHOUT_DATA = ["help", "init", "deploy"];

export async function timeCommands(worlds: Worlds): Promise<void> {
  const { stdout } = await run(worlds.small, "--help");
  const names = stdout.split("Commands:")[1]!.match(/(?<=^ {2})[a-z][\w-]*/gm)!;
  requireCases("command", names, [...Object.keys(CASES), ...BACKUP_COMMANDS, ...WITHOUT_DATA]);
  const rows = [];
  for (const [label, work] of Object.entries(CASES)) {
    const best = { small: Infinity, large: Infinity };
    for (let round = 0; round < ROUNDS; round++) {
      for (const size of ["small", "large"] as const) {
        const { name } = await newOwner(worlds[size]);
        best[size] = Math.min(best[size], await elapsedMs(() => work(worlds[size], name)));
      }
    }
    const { small, large } = best;
    rows.push({
      command: label.replace(",", ""),
      "small, ms": rounded(small, 0),
      "large, ms": rounded(large, 0),
      "×": rounded(large / small, 1),
    });
  }
  console.log("Commands, from the start of the process to its end.");
  console.table(rows);
}
