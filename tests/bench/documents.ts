// Measures fetch_page on real reports: node tests/bench/documents.ts [tuning | held-out]
// It needs the recordings' `financebench` folder, and serves the PDFs on loopback.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { Worker } from "node:worker_threads";
import { pino } from "pino";
import { systemClock } from "../../functions/core/clock.ts";
import { randomId } from "../../functions/core/ids.ts";
import { listenOnLoopback } from "../../functions/net/loopback.ts";
import { createPlatform } from "../../functions/platform.ts";
import { fetchPage } from "../../functions/plugins/research/page-tools.ts";
import { SqliteStore } from "../../functions/store/sqlite.ts";
import { callTool } from "../support/tools.ts";

interface Question {
  file: string;
  question: string;
  pages: number[];
}

/** The speed is that of the reports nearest to this length. */
const TIMED = { pages: 200, reports: 2, rounds: 3 };

const data = resolve(process.env.BULLPEN_TEST_DATA ?? join(import.meta.dirname, "../../../shared/data"));
const fileOf = (name: string) => readFileSync(join(data, "financebench", name));
const questions: Question[] = String(fileOf("questions.jsonl"))
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

// Every second company, in the order of the alphabet, was kept out of sight while the ranking was tuned.
const companyOf = ({ file }: Question) => file.split("_")[0]?.toUpperCase();
const companies = [...new Set(questions.map(companyOf))].sort();
const halfOf = (question: Question) => (companies.indexOf(companyOf(question)) % 2 ? "held-out" : "tuning");

const server = createServer(({ url = "" }, response) =>
  response.setHeader("content-type", "application/pdf").end(fileOf(url.slice(1))),
);
const { host } = await listenOnLoopback(server);

function startReader() {
  const platform = createPlatform({
    env: { BULLPEN_FETCH_ALLOW: host, BULLPEN_FETCH_PUBLIC: "off", BULLPEN_BROWSER: "off" },
    store: new SqliteStore(":memory:"),
    clock: systemClock,
    newId: randomId,
    fetch,
    log: pino({ enabled: false }),
  });
  const ask = async (file: string, query: string, context = {}) =>
    (await callTool(platform, fetchPage, { url: `http://${host}/${file}`, query }, context)).text;
  return { ask, close: () => platform.close() };
}

/** Prints how often the evidence is found, and gives each report's number of pages. */
async function measureRanking(only: string | undefined): Promise<Map<string, number>> {
  const reader = startReader();
  const lengths = new Map<string, number>();
  const results: { half: string; place: number }[] = [];
  for (const asked of questions.filter((question) => !only || halfOf(question) === only)) {
    const text = await reader.ask(asked.file, asked.question);
    const pages = [...text.matchAll(/^\[page (\d+)\]$/gm)].map(([, page]) => Number(page));
    lengths.set(asked.file, Number(/passages of (\d+) pages/.exec(text)?.[1] ?? 0));
    results.push({ half: halfOf(asked), place: pages.findIndex((page) => asked.pages.includes(page)) });
  }
  await reader.close();
  const groups = { ...Object.groupBy(results, ({ half }) => half), all: results };
  console.table(
    Object.entries(groups).map(([half, group]) => ({
      half,
      questions: group.length,
      "evidence in five": group.filter(({ place }) => place >= 0).length,
      "evidence first": group.filter(({ place }) => place === 0).length,
    })),
  );
  return lengths;
}

async function timed(job: () => Promise<unknown>) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  await job();
  const { user, system } = process.cpuUsage(cpu);
  return { ms: performance.now() - start, cpuMs: (user + system) / 1000 };
}

/** The library alone, in a thread of its own, so that it too starts cold. */
function startLibrary() {
  const code = `const { parentPort } = require("node:worker_threads");
    parentPort.on("message", async (bytes) => {
      const { extractText } = await import(${JSON.stringify(import.meta.resolve("unpdf"))});
      parentPort.postMessage((await extractText(bytes)).totalPages);
    });`;
  let worker: Worker | undefined;
  const extract = (file: string) => {
    worker ??= new Worker(code, { eval: true });
    worker.postMessage(fileOf(file));
    return once(worker, "message");
  };
  return { extract, close: () => worker?.terminate() };
}

/** "Cold" includes starting a thread and loading the library. Another owner's question is a first one too. */
async function measureSpeed(file: string, pages: number) {
  const rounds: Record<string, Awaited<ReturnType<typeof timed>>>[] = [];
  for (let round = 0; round < TIMED.rounds; round++) {
    const [reader, library] = [startReader(), startLibrary()];
    const ask = (query: string, context = {}) => timed(() => reader.ask(file, query, context));
    rounds.push({
      "library, cold": await timed(() => library.extract(file)),
      "first question, cold": await ask("What was the free cash flow?"),
      "library, warm": await timed(() => library.extract(file)),
      "first question, warm": await ask("What was the free cash flow?", { owner: "another" }),
      "second question": await ask("How did the gross margin change, and why?"),
      "second, in another task": await ask("Who are the main customers?", { taskId: "another" }),
    });
    await Promise.all([reader.close(), library.close()]);
  }
  const median = (values: number[]) => Math.round(values.sort((a, b) => a - b)[values.length >> 1] ?? 0);
  console.log(`${file}, ${pages} pages, median of ${TIMED.rounds}`);
  console.table(
    Object.keys(rounds[0] ?? {}).map((step) => ({
      step,
      ms: median(rounds.map((round) => round[step]?.ms ?? 0)),
      "CPU ms": median(rounds.map((round) => round[step]?.cpuMs ?? 0)),
    })),
  );
}

const lengths = [...(await measureRanking(process.argv[2]))];
const distance = ([, pages]: [string, number]) => Math.abs(pages - TIMED.pages);
for (const [file, pages] of lengths.sort((a, b) => distance(a) - distance(b)).slice(0, TIMED.reports)) {
  await measureSpeed(file, pages);
}
server.close().closeAllConnections();
