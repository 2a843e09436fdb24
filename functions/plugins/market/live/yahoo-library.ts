import { HOUR_MS, type Platform } from "../../../lib.ts";

/** A batch's is short, so that there is still time to ask for each symbol by itself. */
const TIMEOUT_MS = { batch: 3000, screen: 8000 };
const SCREEN_ROWS = 100;

const ignore = () => {};

type Library = Awaited<ReturnType<typeof loadLibrary>>;

/** The calls for which Yahoo wants a cookie and a "crumb" token, which the library manages. */
export class YahooLibrary {
  readonly #platform: Platform;
  readonly #baseUrl: string | undefined;
  #library: Promise<Library> | undefined;
  #batchFailedAt = Number.NEGATIVE_INFINITY;

  constructor(platform: Platform, baseUrl: string | undefined) {
    this.#platform = platform;
    this.#baseUrl = baseUrl;
  }

  /** Returns undefined for an hour after a failure. The caller then uses charts, which need no crumb. */
  async quotes(symbols: readonly string[]): Promise<unknown> {
    const { clock, log } = this.#platform;
    if (clock.now() < this.#batchFailedAt + HOUR_MS) return undefined;
    const reply = await this.#call(TIMEOUT_MS.batch, (library, options) =>
      library.quote([...symbols], {}, options),
    );
    if (reply) return reply;
    log.warn({}, "Yahoo refused a batch of quotes; asking for each by itself");
    this.#batchFailedAt = clock.now();
    return undefined;
  }

  /** One of Yahoo's own screens, or undefined after a failure. */
  screen(scrIds: "day_gainers" | "day_losers" | "most_actives"): Promise<unknown> {
    return this.#call(TIMEOUT_MS.screen, (library, options) =>
      library.screener({ scrIds, count: SCREEN_ROWS }, undefined, options),
    );
  }

  async #call(
    timeoutMs: number,
    ask: (
      library: Library,
      options: { validateResult: false; fetch: typeof globalThis.fetch },
    ) => Promise<unknown>,
  ): Promise<unknown> {
    this.#library ??= loadLibrary();
    const library = await this.#library;
    const signal = AbortSignal.timeout(timeoutMs);
    const fetch: typeof globalThis.fetch = async (input, init) => {
      const { href, pathname, search } = new URL(String(input));
      const url = this.#baseUrl ? this.#baseUrl + pathname + search : href;
      const response = await this.#platform.fetch(url, { ...init, signal });
      // The library would print a failed call's address, with the crumb in it. A failure of the cookie's page
      // is harmless.
      if (response.ok || !pathname.includes("/finance/")) return response;
      await response.body?.cancel();
      throw new Error(`status ${response.status}`);
    };
    try {
      return await ask(library, { validateResult: false, fetch });
    } catch {
      // The crumb may have expired, so the next call starts afresh.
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
