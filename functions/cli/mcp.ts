import { resolve } from "node:path";
import { Command } from "commander";
import { OPERATOR_CALLER } from "../actions/action.ts";
import { bullpenCommand } from "../core/command.ts";
import { BullpenError } from "../core/errors.ts";
import { localToken } from "../runtime/data-folder.ts";
import { localEnvironment, runtimeSettings } from "../runtime/settings.ts";
import { stopSignal } from "./terminal.ts";

/** The settings that choose the data and the agency. A host's configuration is no place for keys. */
const PASSED_SETTINGS = ["BULLPEN_AGENCY", "BULLPEN_MARKET", "BULLPEN_STORE"];

export const mcpCommand = new Command("mcp")
  .description("serve the chat actions over MCP on standard input and output, as the operator")
  .option("--dir <folder>", "work in this folder, with its .env and its data")
  .option("--config", "print the configuration for a desktop host, and exit")
  .hook("preAction", (command) => {
    const { dir } = command.opts<{ dir?: string }>();
    try {
      if (dir) process.chdir(dir);
    } catch (cause) {
      throw new BullpenError("bad_setting", `--dir: there is no folder ${dir}.`, { cause });
    }
  })
  .action(({ config }: { config?: boolean }) => (config ? printConfig([]) : serveAgency()));

mcpCommand
  .command("accounts")
  .description("serve the operator's paper accounts as tools and resources")
  .action(async () => {
    if (mcpCommand.opts().config) return printConfig(["accounts"]);
    const { openPlatform } = await import("../runtime/open-platform.ts");
    const { serveUntilDisconnected } = await import("../mcp/stdio.ts");
    const { accountsServer } = await import("../plugins/trading/mcp-server.ts");
    const platform = await openPlatform({ env: localEnvironment() });
    await serveUntilDisconnected(() => accountsServer(platform)).finally(platform.close);
  });

async function serveAgency(): Promise<void> {
  const { startLocalRuntime } = await import("../runtime/local.ts");
  const { agencyServers } = await import("../mcp/agency-server.ts");
  const { serveUntilDisconnected } = await import("../mcp/stdio.ts");
  const env = localEnvironment();
  const settings = runtimeSettings(env);
  // A dashboard link must work where `bullpen serve` shows the same data.
  const BULLPEN_URL = settings.BULLPEN_URL ?? `http://127.0.0.1:${settings.PORT}`;
  const BULLPEN_TOKEN = settings.BULLPEN_TOKEN ?? localToken(settings.BULLPEN_DATA);
  const runtime = await startLocalRuntime({ env: { ...env, BULLPEN_URL, BULLPEN_TOKEN } });
  const serverFor = agencyServers(runtime);
  await serveUntilDisconnected(
    () => serverFor({ caller: OPERATOR_CALLER, signal: runtime.stopping }),
    stopSignal(),
  );
  await runtime.stop();
  await runtime.platform.close();
  process.exit(0);
}

/** A desktop host starts its servers in any folder and with a bare PATH, so every path is absolute. */
function printConfig(subcommand: string[]): void {
  const env = Object.fromEntries(PASSED_SETTINGS.map((name) => [name, process.env[name]]));
  const server = {
    command: bullpenCommand.command,
    args: [...bullpenCommand.args, "mcp", ...subcommand, "--dir", process.cwd()],
    env: { ...env, BULLPEN_DATA: resolve(runtimeSettings(localEnvironment()).BULLPEN_DATA) },
  };
  console.log(JSON.stringify({ mcpServers: { [["bullpen", ...subcommand].join("-")]: server } }, null, 2));
  console.error(`It reads its keys and other settings from ${resolve(".env")}.`);
}
