import { Command } from "commander";
import { requireStoreIn } from "../runtime/data-folder.ts";
import { localEnvironment, runtimeSettings } from "../runtime/settings.ts";
import { patient } from "./client.ts";
import { asOperator, remoteOption } from "./operator.ts";

/** Outlasts a spent allowance of requests, which comes back within a minute. */
const GIVE_UP_AFTER_MS = 70_000;

const exportCommand = new Command("export")
  .description("write all data as JSON Lines, as it is at one moment")
  .argument("[file]", "a new file (default: standard output)")
  .addOption(remoteOption())
  .action(async (file: string | undefined, options: { remote?: boolean }) => {
    const { exportTo } = await import("./backup-transfer.ts");
    const settings = runtimeSettings(localEnvironment());
    if (!options.remote && settings.BULLPEN_STORE === "sqlite") requireStoreIn(settings.BULLPEN_DATA);
    const target = file === "-" ? undefined : file;
    const records = await asOperator(options, (call) => exportTo(target, patient(call, GIVE_UP_AFTER_MS)));
    console.error(`Exported ${records} records.`);
  });

const importCommand = new Command("import")
  .description("load an export into an empty store; run it again to finish one that was interrupted")
  .argument("<file>")
  .option("--replace", "first save what the store holds to a new file, and erase it")
  .option("--save-to <file>", "where --replace saves it (default: beside the imported file)")
  .addOption(remoteOption())
  .action(async (file: string, options: { remote?: boolean; replace?: boolean; saveTo?: string }) => {
    const { importFrom } = await import("./backup-transfer.ts");
    const onSaved = (saved: string, records: number) =>
      console.error(`Saved the store's ${records} records in ${saved}, before erasing them.`);
    const { records, storedBefore } = await asOperator(options, (call) =>
      importFrom(file, options.replace ?? false, patient(call, GIVE_UP_AFTER_MS), {
        saveTo: options.saveTo,
        onSaved,
      }),
    );
    if (storedBefore === 0) console.log(`Imported ${records} records.`);
    else if (storedBefore < records)
      console.log(`Imported the last ${records - storedBefore} of ${records} records.`);
    else console.log("This file was imported before, so nothing changed. To go back to it, use --replace.");
  });

export const backupCommands: Command[] = [exportCommand, importCommand];
