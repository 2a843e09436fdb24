import { catalogOf } from "../../../functions/runtime/catalog.ts";
import { loadAgency } from "../../../functions/runtime/load-agency.ts";
import { median, rounded } from "../measure.ts";
import { ACTION_CASES, AS } from "./action-cases.ts";
import { BACKUP_ACTIONS } from "./backup.ts";
import { ROUNDS } from "./scales.ts";
import { requireCases, type World, type Worlds } from "./world.ts";

type Door = "REST" | "MCP" | "dashboard";
const DOORS: Record<string, Door[]> = {
  chat: ["REST", "MCP", "dashboard"],
  owner: ["REST", "dashboard"],
  operator: ["REST"],
};
/** Each rewrites the whole database, and then makes the next one wait, so they are timed only once. */
const ERASURES = ["DeleteOwner", "DeleteMyData"];

async function sample(world: World, door: Door, label: string) {
  const { [AS]: key = world.env.BULLPEN_TOKEN, ...input }: any = await ACTION_CASES[label]!(world);
  const call: World["rest"] =
    door === "dashboard" ? await world.signIn(key) : door === "MCP" ? world.mcp : world.rest;
  let reply: any;
  await world.server.ask("watchStalls");
  const cpuMs = await world.server.cpuMsOf(
    async () => (reply = await call(label.split(",")[0]!, input, key)),
  );
  const stallMs = await world.server.ask<number>("longestStallMs");
  if (["rejected", "failed", "queued", "running"].includes(reply.status))
    throw new Error(`${label}: ${JSON.stringify(reply)}`);
  return { cpuMs, stallMs, length: JSON.stringify(reply).length };
}
type Sample = Awaited<ReturnType<typeof sample>>;

/** Every action through each door that has it, in turn on each world. `BENCH_ACTIONS` is a pattern that picks some. */
export async function timeActions(worlds: Worlds): Promise<void> {
  const { actions } = catalogOf(await loadAgency("desk"));
  const labels = Object.keys(ACTION_CASES);
  requireCases(
    "action",
    actions.map(({ name }) => name),
    [...labels, ...BACKUP_ACTIONS],
  );
  const rows = [];
  for (const label of labels.filter((one) => one.match(process.env.BENCH_ACTIONS ?? ""))) {
    const { audience } = actions.find(({ name }) => name === label.split(",")[0])!;
    const samples: Partial<Record<Door, Record<keyof Worlds, Sample[]>>> = {};
    for (let round = 0; round < (ERASURES.includes(label) ? 1 : ROUNDS); round++) {
      for (const door of DOORS[audience]!) {
        samples[door] ??= { small: [], large: [] };
        for (const size of ["small", "large"] as const)
          samples[door][size].push(await sample(worlds[size], door, label));
      }
    }
    const of = (some: Sample[], field: keyof Sample) => median(some.map((one) => one[field]));
    const { small, large } = samples.REST!;
    const byDoor = Object.entries(samples).map(([door, taken]) => [
      `large, ${door}`,
      rounded(of(taken.large, "cpuMs"), 1),
    ]);
    rows.push({
      action: label,
      "small, REST": rounded(of(small, "cpuMs"), 1),
      ...Object.fromEntries(byDoor),
      "at a stretch": rounded(of(large, "stallMs"), 0),
      "reply ×": rounded(of(large, "length") / of(small, "length"), 1),
    });
  }
  console.log("Actions, dearest first, in CPU ms. Other requests wait for as long as one runs at a stretch.");
  console.table(rows.sort((a, b) => b["large, REST"] - a["large, REST"]));
}

/** Work that happens once and has to touch the whole history. What counts is that others are served meanwhile. */
export async function timeOnce({ server, rest }: World, action: string, input: object = {}): Promise<void> {
  await server.ask("watchStalls");
  const cpuMs = await server.cpuMsOf(() => rest(action, input));
  const stallMs = await server.ask<number>("longestStallMs");
  console.log(
    `${action} over the whole history: ${rounded(cpuMs, 0)} ms of CPU, at most ${rounded(stallMs, 0)} ms at a stretch`,
  );
}
