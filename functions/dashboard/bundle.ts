// Builds an agency's dashboard from the shell and its plug-ins' pages, so a browser gets no other code.
import { hash } from "node:crypto";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { type BuildFailure, build, type OutputFile, type Plugin } from "esbuild";
import type { Agency } from "../actions/plugin.ts";
import { mistake } from "../core/definitions.ts";

const CLIENT = join(import.meta.dirname, "client");

export interface Asset {
  plain: Buffer;
  gzipped: Buffer;
  etag: string;
}

const noServerCode: Plugin = {
  name: "no-server-code",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^bullpen-agency($|\/(plugins|toolkit|server))/ }, () => ({
      errors: [{ text: 'This is server code, and a page imports it. Use "import type" there.' }],
    })),
};

/** Lines for an entry, which give it the plug-ins' dashboard modules as `parts`. */
export function importParts({ plugins }: Agency): string {
  const modules = plugins.flatMap(({ dashboard }) => (dashboard ? fileURLToPath(dashboard) : []));
  return [
    ...modules.map((path, index) => `import part${index} from ${JSON.stringify(path)};`),
    `const parts = [${modules.map((_, index) => `part${index}`)}];`,
  ].join("\n");
}

/** Bundles an entry, whose lines import from the client's folder. `what` names it in an error. */
export async function bundle(what: string, entry: string[], copied: string[] = []): Promise<OutputFile[]> {
  const { outputFiles } = await build({
    absWorkingDir: CLIENT,
    stdin: { contents: entry.join("\n"), resolveDir: CLIENT },
    entryPoints: copied,
    loader: { ".html": "copy", ".svg": "copy" },
    // Wherever a plug-in's files lie, they share one copy of the components and of Preact.
    alias: { "bullpen-agency/dashboard": "../../ui/index.ts", preact: "preact" },
    tsconfigRaw: { compilerOptions: { jsx: "react-jsx", jsxImportSource: "preact" } },
    outdir: "public",
    write: false,
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome123", "firefox126", "safari17.5"],
    plugins: [noServerCode],
    logLevel: "silent",
  }).catch((failure: BuildFailure) => {
    const [{ location, text } = { location: null, text: failure.message }] = failure.errors ?? [];
    // Anyone can load the page, so the message names files without their folders.
    const cause = `${location?.file}:${location?.line}: ${text}`.replace(
      /(?:\.\.\/|\B\/)(?:[^\s"/]+\/)*/g,
      "",
    );
    throw mistake(`${what} cannot be built. ${cause}`);
  });
  return outputFiles;
}

/** The files that a browser loads, by name. */
export async function bundleDashboard(agency: Agency): Promise<ReadonlyMap<string, Asset>> {
  const entry = [
    'import "./styles/main.css";',
    'import { start } from "./main.tsx";',
    importParts(agency),
    "start(parts);",
  ];
  const outputFiles = await bundle("The dashboard", entry, ["index.html", "icon.svg"]);
  return new Map(
    outputFiles.map(({ path, contents }) => {
      const plain = Buffer.from(contents);
      const asset = { plain, gzipped: gzipSync(plain), etag: `W/"${hash("sha1", plain)}"` };
      return [basename(path).replace("stdin", "main"), asset];
    }),
  );
}
