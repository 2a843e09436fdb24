// A card is one HTML document that holds all of its code and styles, since it may load nothing.
import { fileURLToPath } from "node:url";
import type { Backend } from "../actions/invoke.ts";
import { httpUrl, readSettings } from "../core/settings.ts";
import type { CardSetup } from "../ui/card-setup.ts";
import { viewAgency } from "./agency-view.ts";
import { bundle, importParts } from "./bundle.ts";

/** A host sets a policy too. This one keeps a card from every origin, even where the host's is lax. */
const CONTENT_POLICY =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

export async function cardPage({ agency, actions, platform }: Backend, module: URL): Promise<string> {
  const setup: CardSetup = {
    origin: readSettings(platform.env, { BULLPEN_URL: httpUrl }).BULLPEN_URL,
    agency: viewAgency(agency),
    readable: actions
      .filter(({ audience, writes }) => audience === "chat" && !writes)
      .map(({ name }) => name),
  };
  const files = await bundle("The card", [
    'import "./styles/main.css";',
    'import { start } from "./cards/main.tsx";',
    importParts(agency),
    `import View from ${JSON.stringify(fileURLToPath(module))};`,
    'import "./cards/card.css";',
    `start(parts, View, ${JSON.stringify(setup)});`,
  ]);
  const textOf = (ending: string) => files.find(({ path }) => path.endsWith(ending))?.text ?? "";
  // esbuild escapes closing tags, but after "<!--" a browser can miss the script's own.
  const script = textOf(".js").replaceAll("<!--", "<!\\x2d-");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Card</title>
<style>${textOf(".css")}</style>
</head>
<body><script type="module">${script}</script></body>
</html>`;
}
