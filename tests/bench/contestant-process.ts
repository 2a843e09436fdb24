import { randomUUID } from "node:crypto";
import { ANSWER, type Contestant } from "./job.ts";
import { inParallel } from "./measure.ts";
import { serveParent } from "./processes.ts";

const [name, modelUrl, folder, databaseUrl] = process.argv.slice(2) as [string, string, string, string];
const contestant: Contestant = (await import(`./contestants/${name}.ts`)).default;
const run = await contestant({ modelUrl, folder, databaseUrl, fetch });

serveParent({
  /** Each job has a new thread. */
  jobs: (count: number, width: number) =>
    inParallel(count, width, async () => {
      const answer = await run(randomUUID());
      if (answer !== ANSWER) throw new Error(`${name} answered: ${JSON.stringify(answer)}`);
    }),
});
