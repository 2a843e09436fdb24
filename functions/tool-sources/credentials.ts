import { BullpenError } from "../core/errors.ts";
import type { Environment } from "../core/settings.ts";

const NAMES_A_SECRET = /authorization|auth$|key|token|secret|passw|cookie|credential|signature/i;
/** Hiding a shorter text would garble ordinary words and numbers. */
const MIN_LENGTH = 6;

/** The secrets that a source is sent. Servers repeat them in errors and echoes, which a model would then read. */
export class Credentials {
  readonly #longestFirst: string[];

  /** `sent` holds the headers and other named values. `secretNames` adds to the names that look secret. */
  constructor(sent: Environment, settings: Environment, secretNames: readonly string[] = []) {
    const listed = new Set(secretNames.map((name) => name.toLowerCase()));
    const secrets = [
      ...secretNames.map((name) => [name, settings[name]] as const),
      ...Object.entries(sent).filter(([name]) => NAMES_A_SECRET.test(name) || listed.has(name.toLowerCase())),
    ];
    const forms = secrets.flatMap(([name, value = ""]) => partsOf(name, value.trim())).flatMap(spellingsOf);
    this.#longestFirst = [...new Set(forms)]
      .filter(({ length }) => length >= MIN_LENGTH)
      .sort((a, b) => b.length - a.length);
  }

  /** The result of a call, or its failure, without the secrets. */
  async hiddenFrom(call: Promise<string>): Promise<string> {
    try {
      return this.#hide(await call);
    } catch (error) {
      if (!(error instanceof BullpenError)) throw error;
      throw new BullpenError(error.code, this.#hide(error.message), error);
    }
  }

  #hide(text: string): string {
    return this.#longestFirst.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
  }
}

/** The value, and the secrets inside it: the token after "Bearer", a Basic password, or each cookie's value. */
function partsOf(name: string, value: string): string[] {
  if (/^cookie$/i.test(name)) return value.split(";").map((cookie) => cookie.replace(/^[^=]*=/, "").trim());
  const [, scheme, token = ""] = /^(\w+) +(\S+)$/.exec(value) ?? [];
  const password = /^basic$/i.test(scheme ?? "")
    ? Buffer.from(token, "base64")
        .toString()
        .replace(/^[^:]*:(?=.)|:$/, "")
    : "";
  return [value, token, password];
}

function spellingsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  return [secret, inJson, inJson.replaceAll("/", "\\/"), encodeURIComponent(secret)];
}
