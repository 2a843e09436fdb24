// Every action, command and page, on a small history and on ten times a heavy user's; then input past the limits.
// BENCH_WIDE=actions,pages runs only those parts.
import { OPERATOR } from "../../functions/actions/action.ts";
import { inParallel, rounded } from "./measure.ts";
import type { Gauges } from "./processes.ts";
import { timeActions, timeOnce } from "./wide/actions.ts";
import { timeBackup } from "./wide/backup.ts";
import { timeCommands } from "./wide/commands.ts";
import { refund } from "./wide/feature-cases.ts";
import { RATE_A_MINUTE, timeRefusals } from "./wide/limits.ts";
import { timePages } from "./wide/pages.ts";
import { SCALES } from "./wide/scales.ts";
import { startOutside, startWorld } from "./wide/world.ts";

/** The actions come last, since some of them erase what the others show. */
const ON_HISTORY = { pages: timePages, commands: timeCommands, backup: timeBackup, actions: timeActions };

export async function wide(): Promise<void> {
  const wanted = (part: string) => process.env.BENCH_WIDE?.split(",").includes(part) ?? true;
  await using stack = new AsyncDisposableStack();
  const outside = await startOutside(stack);
  if (wanted("limits")) {
    await using own = new AsyncDisposableStack();
    await timeRefusals(
      await startWorld(own, outside, { settings: { BULLPEN_REQUESTS_PER_MINUTE: String(RATE_A_MINUTE) } }),
    );
  }
  const parts = Object.entries(ON_HISTORY).filter(([name]) => wanted(name));
  if (!parts.length) return;

  const [small, large] = [
    await startWorld(stack, outside),
    await startWorld(stack, outside, { scale: SCALES.large }),
  ];
  console.table(SCALES);
  for (const { server, rest, scale } of [small, large]) {
    await server.ask("fill", scale);
    await inParallel(scale.approvals, 8, () => rest("SendMessage", refund()));
  }
  await timeOnce(large, "GetValueSeries");
  for (const [, part] of parts) await part({ small, large });
  await timeOnce(large, "DeleteMyData", { confirm: OPERATOR });
  const { peakRssMb } = await large.server.ask<Gauges>("gauges");
  console.log(`Peak memory on the large history: ${rounded(peakRssMb, 0)} MB`);
}
