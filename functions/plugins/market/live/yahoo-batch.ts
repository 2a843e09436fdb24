import { HOUR_MS, type Platform } from "../../../lib.ts";

/** This is short, so that there is still time to ask for each symbol by itself. */
const BATCH_TIMEOUT_MS = 3000;

const ignore = () => {};

/** Fetches many quotes in one call. Yahoo wants a cookie and a "crumb" token for that, which the library manages. */
export class YahooBatch {
  readonly #platform: Platform;
  readonly #baseUrl: string | undefined;
  #library: ReturnType<typeof loadLibrary> | undefined;
  #failedAt = Number.NEGATIVE_INFINITY;

  constructor(platform: Platform, baseUrl: string | undefined) {
    this.#platform = platform;
    this.#baseUrl = baseUrl;
  }

  /** Returns undefined for an hour after a failure. The caller then uses charts, which need no crumb. */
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
      // The library would print a failed call's address, with the crumb in it. A failure of the cookie's page
      // is harmless.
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
