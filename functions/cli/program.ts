import { Command } from "commander";
import { BullpenError } from "../core/errors.ts";
import { backupCommands } from "./backup.ts";
import { chatCommand } from "./chat.ts";
import { deployCommand } from "./deploy.ts";
import { doctorCommand } from "./doctor.ts";
import { initCommand } from "./init.ts";
import { keyCommands } from "./key.ts";
import { mcpCommand } from "./mcp.ts";
import { ownPackage } from "./own-package.ts";
import { schemaCommand } from "./schema.ts";
import { serveCommand } from "./serve.ts";
import { traceCommand } from "./trace.ts";

const program = new Command("bullpen").description(ownPackage.description).version(ownPackage.version);
for (const command of [
  initCommand,
  serveCommand,
  chatCommand,
  traceCommand,
  schemaCommand,
  deployCommand,
  doctorCommand,
  mcpCommand,
  ...keyCommands,
  ...backupCommands,
]) {
  program.addCommand(command);
}

// A reader that has seen enough, as `head` does, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof BullpenError ? `bullpen: ${error.message}` : error);
  process.exitCode = 1;
}
