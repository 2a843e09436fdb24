// The desk's real server, with the given settings. Started some days in the past, it can live through a history.
import { PastClock } from "../../functions/demo/history.ts";
import { serve } from "../../functions/runtime/serve.ts";
import { serveParent } from "./processes.ts";
import { fillHistory, type History } from "./wide/history.ts";

const env = JSON.parse(process.argv[2]!);
process.chdir(env.BULLPEN_DATA);
const clock = new PastClock(Number(process.argv[3]));
const { url, runtime } = await serve({ env, clock });

let [lastTurn, longestStallMs] = [0, 0];
const cpuMs = () => (process.threadCpuUsage().user + process.threadCpuUsage().system) / 1000;
const noteTurn = () => {
  longestStallMs = Math.max(longestStallMs, cpuMs() - lastTurn);
  lastTurn = cpuMs();
};
let watch: NodeJS.Timeout | undefined;

serveParent({
  url: () => url,
  fill: (scale: History) => fillHistory(runtime, clock, scale),
  watchStalls() {
    [lastTurn, longestStallMs] = [cpuMs(), 0];
    watch = setInterval(noteTurn, 1);
  },
  /** The most CPU time that the main thread has spent without a turn for other requests. */
  longestStallMs() {
    clearInterval(watch);
    noteTurn();
    return longestStallMs;
  },
});
