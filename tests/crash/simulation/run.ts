import { isFinished } from "../../../functions/engine/records.ts";
import { audit } from "./audit.ts";
import { Caller } from "./caller.ts";
import { Client } from "./clients.ts";
import { Cluster } from "./cluster.ts";
import { STORM_MS } from "./faults.ts";
import { Investor } from "./investor.ts";
import { World } from "./world.ts";
// The product loads this on first use, which takes real time that virtual time would not wait for.
import "openai";

/** Far longer than the work takes once the faults have stopped. */
const GIVE_UP_MS = STORM_MS + 600_000;

/** Two servers, a few callers and a storm of faults. The same seed always gives the same run. */
export async function runSeed(seed: number): Promise<World> {
  const world = new World(seed);
  const { dice, observer, timeline } = world;
  const cluster = new Cluster(world);
  await cluster.startServer();
  await cluster.startServer();
  world.payments.owner = new Caller(world, cluster, "first");
  const clients = [
    ...Array.from({ length: dice.between(1, 3) }, (_, n) => new Client(world, cluster, `job${n}`)),
    ...(dice.chance(0.15) ? [new Investor(world, cluster)] : []),
  ];

  async function runAll(work: readonly Promise<void>[]): Promise<boolean> {
    let waiting = work.length;
    for (const one of work) {
      one.catch((error) => world.check(false, `a caller got ${error.stack}`)).finally(() => waiting--);
    }
    const atRest = () => waiting === 0 && observer.tasks.values().every(isFinished);
    await timeline.runUntil(() => atRest() || timeline.elapsedMs > GIVE_UP_MS);
    world.check(atRest(), "a task or a caller waits for ever");
    return atRest();
  }

  if (await runAll(clients.map((client) => client.run()))) {
    // Frozen workers and late deliveries get their chance to do harm before the results are judged.
    await runAll([cluster.awake()]);
    await runAll(clients.map((client) => client.review()));
  }
  cluster.stop();
  await audit(world);
  await world.database.close();
  return world;
}
