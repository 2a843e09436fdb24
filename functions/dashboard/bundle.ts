// Builds an agency's dashboard from the shell and its plug-ins' pages, so a browser gets no other code.
import { hash } from "node:crypto";
import { basename, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import type { Agency } from "../actions/plugin.ts";

const CLIENT = join(import.meta.dirname, "client");

export interface Asset {
  plain: Buffer;
  gzipped: Buffer;
  etag: string;
}

/** The files that a browser loads, by name. */
export async function bundleDashboard({ plugins }: Agency): Promise<ReadonlyMap<string, Asset>> {
  const modules = plugins.flatMap(({ dashboard }) => (dashboard ? fileURLToPath(dashboard) : []));
  const entry = [
    'import "./styles/main.css";',
    'import { start } from "./main.tsx";',
    ...modules.map((path, index) => `import part${index} from ${JSON.stringify(path)};`),
    `start([${modules.map((_, index) => `part${index}`)}]);`,
  ];
  const { outputFiles } = await build({
    absWorkingDir: CLIENT,
    stdin: { contents: entry.join("\n"), resolveDir: CLIENT },
    entryPoints: ["index.html", "icon.svg"],
    loader: { ".html": "copy", ".svg": "copy" },
    // Wherever a plug-in's files lie, they share one copy of the components and of Preact.
    alias: { "bullpen-agency/dashboard": `../../ui/index${extname(import.meta.filename)}`, preact: "preact" },
    tsconfigRaw: { compilerOptions: { jsx: "react-jsx", jsxImportSource: "preact" } },
    outdir: "public",
    write: false,
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome123", "firefox126", "safari17.5"],
    logLevel: "silent",
  });
  return new Map(
    outputFiles.map(({ path, contents }) => {
      const plain = Buffer.from(contents);
      const asset = { plain, gzipped: gzipSync(plain), etag: `W/"${hash("sha1", plain)}"` };
      return [basename(path).replace("stdin", "main"), asset];
    }),
  );
}
