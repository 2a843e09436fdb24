import { Command } from "commander";
import type { DeployOptions } from "./deploy/plan.ts";
import { syncSchema } from "./schema.ts";

const DRY_RUN_ENDING = `
That was a dry run, which changed nothing and asked Google nothing. A deploy goes on to check the
login and the project, set the secrets, deploy the rules, indexes and functions, let the functions'
account act as itself, write schema/ for the new address, and try all three functions.`;

export const deployCommand = new Command("deploy")
  .description("deploy the project in this folder to Firebase")
  .option("--project <id>", "the Firebase project; the first one is remembered")
  .option("--url <origin>", "a domain of your own that leads to the api function; it is remembered")
  .option("--without <setting...>", "leave out these settings or secrets")
  .option("--shared-project", "deploy although the project has other apps or functions")
  .option("--dry-run", "check the settings and the upload, and show what would be deployed")
  .action(async (options: DeployOptions) => {
    const { describePlan, makePlan } = await import("./deploy/plan.ts");
    const { nextSteps, release } = await import("./deploy/release.ts");
    const { tryDeployment } = await import("./deploy/trial.ts");
    const plan = await makePlan(options);
    console.log(describePlan(plan));
    // In `npm run deploy --dry-run`, npm keeps the flag for itself and only leaves this behind.
    if (options.dryRun || process.env.npm_config_dry_run === "true") return console.log(DRY_RUN_ENDING);

    const released = release(plan, options);
    await syncSchema({ url: released.url, out: "schema" });
    console.log(nextSteps(released));
    console.log("Trying the functions. After a first deploy, their roles can take some minutes to arrive.");
    for await (const finding of tryDeployment(plan, released)) console.log(finding);
  });
