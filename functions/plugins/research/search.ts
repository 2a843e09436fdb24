import { BullpenError, defineService, httpUrl, readSettings, z } from "../../lib.ts";
import { BraveSearch } from "./brave.ts";
import { hostedSearch } from "./hosted-search.ts";
import { noSearch, type SearchProvider } from "./search-provider.ts";

const OFF: SearchProvider = {
  description: "off; set BRAVE_API_KEY to turn it on",
  search: () => Promise.reject(noSearch()),
};

export const searchService = defineService<SearchProvider>({
  create(platform) {
    const { BRAVE_API_KEY, BRAVE_BASE_URL } = readSettings(platform.env, {
      BRAVE_API_KEY: z.string().optional(),
      BRAVE_BASE_URL: httpUrl.default("https://api.search.brave.com/res/v1"),
    });
    if (BRAVE_API_KEY) return new BraveSearch(platform, BRAVE_API_KEY, BRAVE_BASE_URL);
    return hostedSearch(platform) ?? OFF;
  },
  secrets: ["BRAVE_API_KEY"],
  checks: (provider) => ({ Search: () => check(provider) }),
  describe: ({ description }) => ({ Search: description }),
});

async function check(provider: SearchProvider): Promise<string> {
  try {
    const { signal } = new AbortController();
    const { results } = await provider.search({ kind: "news", query: "weather" }, signal);
    return `${results.length} found by ${provider.description}`;
  } catch (error) {
    if (error instanceof BullpenError && error.code === "no_search") return OFF.description;
    throw error;
  }
}
