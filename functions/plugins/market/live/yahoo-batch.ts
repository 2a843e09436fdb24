import { HOUR_MS, type Platform } from "../../../lib.ts";

/** Short, so that there is still time to ask for each symbol by itself. */
const BATCH_TIMEOUT_MS = 3000;

const ignore = () => {};

/** Many quotes in one call. Yahoo wants a cookie and a crumb for that, which the library keeps up with. */
export class YahooBatch {
  readonly #platform: Platform;
  readonly #baseUrl: string | undefined;
  #library: ReturnType<typeof loadLibrary> | undefined;
  #failedAt = Number.NEGATIVE_INFINITY;

  constructor(platform: Platform, baseUrl: string | undefined) {
    this.#platform = platform;
    this.#baseUrl = baseUrl;
  }

  /** Gives nothing for an hour after a failure, as the crumb has outages that the charts do not. */
  async quotes(symbols: readonly string[]): Promise<unknown> {
    const { clock, log } = this.#platform;
    if (clock.now() < this.#failedAt + HOUR_MS) return undefined;
    this.#library ??= loadLibrary();
    const library = await this.#library;
    const signal = AbortSignal.timeout(BATCH_TIMEOUT_MS);
    const fetch: typeof globalThis.fetch = async (input, init) => {
      const { href, pathname, search } = new URL(String(input));
      const url = this.#baseUrl ? this.#baseUrl + pathname + search : href;
      const response = await this.#platform.fetch(url, { ...init, signal });
      // The library would print the address of a failed call, crumb and all. The cookie's page may fail freely.
      if (response.ok || !pathname.startsWith("/v7/")) return response;
      await response.body?.cancel();
      throw new Error(`status ${response.status}`);
    };
    try {
      return await library.quote([...symbols], {}, { validateResult: false, fetch });
    } catch {
      log.warn({}, "Yahoo refused a batch of quotes; asking for each by itself");
      this.#failedAt = clock.now();
      this.#library = undefined;
      return undefined;
    }
  }
}

async function loadLibrary() {
  const [{ default: YahooFinance }, { ExtendedCookieJar }] = await Promise.all([
    import("yahoo-finance2"),
    import("yahoo-finance2/lib/cookieJar"),
  ]);
  return new YahooFinance({
    cookieJar: new ExtendedCookieJar(),
    logger: { info: ignore, warn: ignore, error: ignore, debug: ignore, dir: ignore },
    versionCheck: false,
  });
}
