// Prints the claim check's scores and its cost: node tests/claims/measure.ts
import type { Evidence } from "../../functions/lib.ts";
import { SCENES, tool } from "./scenes.ts";
import { flagged, nudged, PARTS, score, scoreOnDesk } from "./scoring.ts";

const RUNS = 100;

function cpuMs(answer: string, evidence: readonly Evidence[]): string {
  // The evidence is copied, because a task's check never finds it already parsed.
  const check = () =>
    flagged(
      answer,
      evidence.map((one) => ({ ...one })),
    );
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

for (const part of PARTS) console.log(part, score(part), nudged(part));
console.log("desk", await scoreOnDesk());
console.log("no figures", cpuMs("The news is mixed, and nothing was traded.", enlarged(SCENES.news)));
for (const [scene, backed, invented] of [
  ["news", "Norvane's revenue rose 12% to $8.4 billion.", "Norvane's net margin was 47.5%."],
  ["filing", "Net sales were $30,822 million in 2024.", "The operating margin was 47.5% in 2024."],
  ["companies", "Apple's 2025 revenue was $416.2 billion.", "Apple's revenue grew 47.5%."],
] as const) {
  const evidence = enlarged(SCENES[scene]);
  console.log(`100 KB of ${scene}: backed`, cpuMs(backed, evidence), "invented", cpuMs(invented, evidence));
}
