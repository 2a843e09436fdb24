import { join } from "node:path";
import { Command } from "commander";
import { localEnvironment, runtimeSettings } from "../runtime/settings.ts";
import { aligned, stopSignal } from "./terminal.ts";

export const serveCommand = new Command("serve")
  .description("serve the actions and run the agents on this machine")
  .action(async () => {
    const { serve } = await import("../runtime/serve.ts");
    const { operatorClient } = await import("../runtime/runtime.ts");
    const env = localEnvironment();
    const settings = runtimeSettings(env);
    const { url, runtime, close } = await serve({ env });
    const signalled = stopSignal();

    // A store that cannot be written is no reason not to start, since it may come back.
    const signIn = await operatorClient(runtime)<{ url: string }>("GetDashboardLink").catch(() => undefined);
    const lines = {
      Dashboard: signIn ? `${signIn.url} (signs you in once)` : url,
      ...runtime.describe(),
      Store: settings.BULLPEN_STORE === "sqlite" ? `SQLite in ${settings.BULLPEN_DATA}` : "Firestore",
      Key: settings.BULLPEN_TOKEN ? "BULLPEN_TOKEN" : `in ${join(settings.BULLPEN_DATA, "token")}`,
    };
    console.log(`${runtime.agency.name} is listening on ${url}`);
    console.log(aligned(Object.entries(lines), "  "));

    await signalled;
    await close();
    process.exit(0);
  });
