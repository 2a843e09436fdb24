import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { atMost, median, rounded, sized, type Target } from "./measure.ts";

const ROOT = join(import.meta.dirname, "../..");
const ROUNDS = sized(21, 7);

const PACKAGES = [
  "express",
  "zod",
  "firebase-admin/firestore",
  "firebase-admin/functions",
  "firebase-functions/v2/https",
];
const ENTRY = 'const { api } = await import("./dist/index.js");';

const LOADS = {
  "bare imports": PACKAGES.map((name) => `await import("${name}");`).join(""),
  "the functions' entry": ENTRY,
  // The entry puts most loading off until the first request, so this is the figure that a caller feels.
  "the entry and a first request": `${ENTRY}
    const { createServer, get } = process.getBuiltinModule("node:http");
    const server = createServer(api);
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const reply = await new Promise((resolve) => get({ host: "127.0.0.1", port: server.address().port, path: "/health" }, resolve));
    if (reply.statusCode !== 200) throw new Error("The function did not start.");`,
};

/** `/health` builds the whole app and the Firestore client, and connects to nothing. */
const ENV = {
  METADATA_SERVER_DETECTION: "none",
  GCLOUD_PROJECT: "demo-bullpen",
  FIRESTORE_EMULATOR_HOST: "127.0.0.1:9",
  BULLPEN_TOKEN: "bench",
  BULLPEN_URL: "https://bullpen.example.com",
  BULLPEN_MARKET: "simulated",
};

/** The time to load the built `api` function, against the packages that any such function needs. */
export async function coldStart(): Promise<Target[]> {
  execFileSync(process.execPath, ["scripts/build.ts"], { cwd: ROOT });
  const loads = Object.entries(LOADS).map(([load, code]) => ({ load, code, timesMs: [] as number[] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { code, timesMs } of loads) {
      const program = `const start = performance.now(); ${code} console.log(performance.now() - start); process.exit();`;
      timesMs.push(
        Number(
          execFileSync(process.execPath, ["--input-type=module", "-e", program], { cwd: ROOT, env: ENV }),
        ),
      );
    }
  }
  const bareMs = median(loads[0]!.timesMs);
  console.table(
    loads.map(({ load, timesMs }) => ({
      load,
      ms: Math.round(median(timesMs)),
      ratio: rounded(median(timesMs) / bareMs),
    })),
  );
  return [
    atMost("Cold start to a first reply, against bare imports", median(loads.at(-1)!.timesMs) / bareMs, 1.25),
  ];
}
