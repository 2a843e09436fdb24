import { defineService } from "../../lib.ts";

/**
 * Gives nothing for an address that it does not cover. For one that it does, it gives a function that runs
 * before the request: it may wait for a turn, or throw a `BullpenError` to refuse, and gives headers to send.
 */
export type SiteRule = (
  url: URL,
) => undefined | ((signal: AbortSignal) => Promise<{ headers: Record<string, string> }>);

/** What other plug-ins know about how a site wants to be visited. */
export class SiteRules {
  readonly #rules: SiteRule[] = [];

  add(rule: SiteRule): void {
    this.#rules.push(rule);
  }

  covers(url: URL): boolean {
    return this.#rules.some((rule) => rule(url));
  }

  /** Asked again for each redirect, so that one site's headers never reach another. A later rule's header wins. */
  async headersFor(url: URL, signal: AbortSignal): Promise<Record<string, string>> {
    const headers: Record<string, string> = {};
    for (const rule of this.#rules) {
      const given = await rule(url)?.(signal);
      for (const [name, value] of Object.entries(given?.headers ?? {})) headers[name.toLowerCase()] = value;
    }
    return headers;
  }
}

export const siteRules = defineService({ create: () => new SiteRules() });
