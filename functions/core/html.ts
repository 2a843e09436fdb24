import { escapeUTF8 } from "entities/escape";

/** No scripts and no framing. It leaves `form-action` open, since Chromium applies that to redirects too. */
export const PAGE_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'";

const STYLE = `
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
  main { max-width: 34rem; margin: 3rem auto; padding: 0 1rem; overflow-wrap: anywhere }
  h1 { font-size: 1.5rem; line-height: 1.25 }
  h2 { font-size: 1.1rem }
  input, button { font: inherit; padding: .5rem .9rem; box-sizing: border-box }
  input { display: block; width: 100%; margin: .25rem 0 1rem }
  [role=alert] { color: light-dark(#b00020, #ff8a80) }`;

class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** A template whose values stay text, unless they are themselves made with it. */
export function html(parts: TemplateStringsArray, ...values: (string | Markup | Markup[])[]): Markup {
  const texts = values.map((value) =>
    typeof value === "string"
      ? escapeUTF8(value)
      : [value]
          .flat()
          .map(({ text }) => text)
          .join(""),
  );
  return new Markup(String.raw({ raw: parts }, ...texts));
}

export function page(title: string, body: Markup): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
<main><h1>${title}</h1>${body}</main>
</html>`.text;
}
