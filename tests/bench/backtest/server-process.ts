// The real server on a given market, which also reports how long its event loop was held.
import { serve } from "../../../functions/runtime/serve.ts";
import { benchEnv } from "../bullpen-setup.ts";
import { serveParent } from "../processes.ts";

const [market, folder, provider] = process.argv.slice(2) as [string, string, string];
// No model is asked, so one address on loopback stands for it and for every price provider.
const providers = { YAHOO_BASE_URL: provider, COINBASE_BASE_URL: provider };
const { url } = await serve({ env: { ...benchEnv(provider, folder), ...providers, BULLPEN_MARKET: market } });

let longestTurnMs = 0;
let seen = process.threadCpuUsage();
// CPU time between two timers, so that the machine's other work does not count.
setInterval(() => {
  const { user, system } = process.threadCpuUsage(seen);
  seen = process.threadCpuUsage();
  longestTurnMs = Math.max(longestTurnMs, (user + system) / 1000);
}, 1);

serveParent({
  url: () => url,
  takeLongestTurnMs() {
    const longest = longestTurnMs;
    longestTurnMs = 0;
    return longest;
  },
});
