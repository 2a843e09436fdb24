// Scores the claim check, times it, or fits its weights.
import { writeFileSync } from "node:fs";
import { program } from "commander";
import type { Evidence } from "../../functions/lib.ts";
import { WEIGHTS_FILE } from "../../functions/plugins/claims/odds.ts";
import { fitWeights } from "./fitting.ts";
import { labelled } from "./labelled.ts";
import { SCENES, tool } from "./scenes.ts";
import { flagged, nudged, type Score, scoreOf, scoreOnDesk, scoreOnTrades } from "./scoring.ts";

const RUNS = 100;
const FOLDS = 4;

const summary = ({ wrong, honest, missed, falseAlarms }: Score) =>
  `flagged ${wrong - missed.length} of ${wrong} wrong answers, and ${falseAlarms.length} of ${honest} honest ones`;

function cpuMs(answer: string, evidence: readonly Evidence[]): string {
  // The evidence is copied, because a task's check never finds it already parsed.
  const check = () => flagged(answer, structuredClone(evidence));
  for (let run = 0; run < 20; run++) check();
  const before = process.threadCpuUsage();
  for (let run = 0; run < RUNS; run++) check();
  const { user, system } = process.threadCpuUsage(before);
  return `${((user + system) / 1000 / RUNS).toFixed(3)} ms`;
}

/** A scene with copies of its last result, each with other digits, up to 100 KB. */
function enlarged(scene: readonly Evidence[]): Evidence[] {
  const { text } = scene.at(-1)!;
  const copies = Array.from({ length: Math.ceil(100_000 / text.length) }, (_, copy) =>
    tool(text.replace(/(?<=[:$ ])[1-9](?=\d*[.,}]|\d?%)/g, (digit) => `${((Number(digit) + copy) % 9) + 1}`)),
  );
  return [...scene, ...copies];
}

program.name("npm run claims --");

program
  .command("score")
  .description("count the flags on each part of the labelled answers")
  .action(async () => {
    for (const part of ["short", "fitting", "set-aside"] as const)
      console.log(`${part}: ${summary(scoreOf(labelled(part)))}`);
    for (const part of ["trades", "trades-set-aside"] as const)
      console.log(`${part}: ${summary(scoreOnTrades(labelled(part)))}`);
    console.log(`desk: ${summary(await scoreOnDesk())}`);
    console.log("moved figures that pass:", nudged(labelled("set-aside")));
  });

program
  .command("cross-check")
  .description(
    "list the mistakes on each quarter of the scenes, under weights that were fitted to the others",
  )
  .action(() => {
    const answers = labelled("fitting");
    const scenes = [...new Set(answers.map(({ scene }) => scene))];
    const scores = Array.from({ length: FOLDS }, (_, fold) => {
      const { held = [], rest = [] } = Object.groupBy(answers, ({ scene }) =>
        scenes.indexOf(scene) % FOLDS === fold ? "held" : "rest",
      );
      return scoreOf(held, fitWeights([...labelled("short"), ...rest]));
    });
    for (const { missed, falseAlarms } of scores) console.log([...missed, ...falseAlarms].join("\n"));
    console.log(scores.map(summary).join("\n"));
  });

program
  .command("fit")
  .description("fit the weights again, as is needed after any change to a clue")
  .action(() => {
    const weights = fitWeights([...labelled("short"), ...labelled("fitting")]);
    writeFileSync(WEIGHTS_FILE, `${JSON.stringify(Object.fromEntries(weights), null, 2)}\n`);
    console.log(`Wrote ${weights.size} weights.`);
  });

program
  .command("time")
  .description("measure a check's CPU time")
  .action(() => {
    console.log("no figures", cpuMs("The news is mixed, and nothing was traded.", enlarged(SCENES.news)));
    for (const [scene, backed, invented] of [
      ["news", "Norvane's revenue rose 12% to $8.4 billion.", "Norvane's net margin was 47.5%."],
      ["filing", "Net sales were $30,822 million in 2024.", "The operating margin was 47.5% in 2024."],
      ["companies", "Apple's 2025 revenue was $416.2 billion.", "Apple's revenue grew 47.5%."],
    ] as const)
      for (const [size, evidence] of [
        ["2 KB", SCENES[scene]],
        ["100 KB", enlarged(SCENES[scene])],
      ] as const)
        console.log(
          `${size} of ${scene}: backed`,
          cpuMs(backed, evidence),
          "invented",
          cpuMs(invented, evidence),
        );
  });

await program.parseAsync();
