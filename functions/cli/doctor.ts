import { Command } from "commander";
import { BullpenError } from "../core/errors.ts";
import type { Finding } from "../runtime/diagnose.ts";
import { localEnvironment } from "../runtime/settings.ts";
import { aligned, printable } from "./terminal.ts";

export const doctorCommand = new Command("doctor")
  .description("try each key and service, and say whether a model is being retired")
  .option("--json", "print the findings as JSON")
  .action(async ({ json }: { json?: boolean }) => {
    const findings = await examine();
    const table = aligned(findings.map(({ check, status, detail }) => [status.padEnd(7), check, detail]));
    console.log(json ? JSON.stringify(findings, null, 2) : printable(table));
    if (findings.some(({ status }) => status === "failed")) process.exitCode = 1;
  });

async function examine(): Promise<Finding[]> {
  const { createRuntime } = await import("../runtime/runtime.ts");
  const { diagnose } = await import("../runtime/diagnose.ts");
  try {
    const runtime = await createRuntime({ env: localEnvironment(), dispatch() {} });
    return await diagnose(runtime).finally(runtime.platform.close);
  } catch (error) {
    if (!(error instanceof BullpenError)) throw error;
    return [{ check: "Settings", status: "failed", detail: error.message }];
  }
}
