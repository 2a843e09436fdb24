// DBOS at its cheapest: the plain loop as one workflow, started without a queue, with a step for each call.
import { DBOS } from "@dbos-inc/dbos-sdk";
import type { Contestant } from "../job.ts";
import { jobInSteps } from "./plain-loop.ts";

export default (async (setting) => {
  const job = jobInSteps(setting, (name, work) => DBOS.runStep(work, { name }));
  const workflow = DBOS.registerWorkflow(job, { name: "job" });
  DBOS.setConfig({ name: "bench", systemDatabaseUrl: setting.databaseUrl, logLevel: "error" });
  await DBOS.launch();
  return (thread) => DBOS.withNextWorkflowID(thread, workflow);
}) satisfies Contestant;
