// The SEC's terms for programs: say who is asking, and stay under ten requests a second across all machines.
import { BullpenError, httpUrl, type Platform, readSettings, z } from "../../lib.ts";
import { type CallLimit, waitForTurn } from "../market/index.ts";

export const CONTACT_ADVICE =
  'set BULLPEN_CONTACT to your name and email address, as in "Name you@example.com"';

/** Half of the limit, since calls can bunch up on their way, and passing it blocks the address for ten minutes. */
export const SEC_LIMIT: CallLimit = {
  id: "sec",
  calls: 5,
  windowMs: 1000,
  maxWaitMs: 8000,
  description: "The SEC allows only a few requests a second",
};

const settings = {
  BULLPEN_CONTACT: z.string().optional(),
  SEC_BASE_URL: httpUrl.optional(),
};

export interface Access {
  /** The origins of the site, which has the documents, and of the data service. */
  site: string;
  data: string;
  /** Undefined until a contact is set. */
  headers: Record<string, string> | undefined;
}

export function accessOf({ env }: Pick<Platform, "env">): Access {
  const { BULLPEN_CONTACT: contact, SEC_BASE_URL: standIn } = readSettings(env, settings);
  // A header holds only plain ASCII, so accents and line breaks are dropped.
  const plain = contact
    ?.normalize("NFKD")
    .replace(/\s+/g, " ")
    .replace(/[^ -~]/g, "")
    .trim();
  return {
    site: standIn ?? "https://www.sec.gov",
    data: standIn ?? "https://data.sec.gov",
    headers: plain && /\S@\S/.test(plain) ? { "user-agent": `Bullpen ${plain}` } : undefined,
  };
}

export function requireHeaders({ headers }: Access): Record<string, string> {
  if (headers) return headers;
  throw new BullpenError(
    "not_configured",
    `The SEC needs a contact address. On the server, ${CONTACT_ADVICE}.`,
  );
}

/** For a page reader: before each download from the SEC, this waits for a turn and gives the headers to send. */
export function secSiteRule(platform: Platform) {
  const access = accessOf(platform);
  const isSec = ({ hostname, href }: URL) =>
    /(^|\.)sec\.gov\.?$/.test(hostname) || href.startsWith(new URL(`${access.site}/`).href);
  async function prepare(signal: AbortSignal): Promise<{ headers: Record<string, string> }> {
    const headers = requireHeaders(access);
    signal.throwIfAborted();
    await waitForTurn(platform, SEC_LIMIT, signal);
    return { headers };
  }
  return (url: URL) => (isSec(url) ? prepare : undefined);
}
