// Builds dist/: the code in a few bundles, which load faster than its many modules would; its types;
// and the prompts and the dashboard's sources, each where the code looks for it.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { build, type Plugin } from "esbuild";

const root = join(import.meta.dirname, "..");
const source = join(root, "functions");
const dist = join(root, "dist");

/** The package's own entries, and the modules that are started by their path. */
const ENTRIES = [
  "index",
  "lib",
  "firebase",
  "server",
  "testing",
  "toolkit",
  ...readdirSync(join(source, "plugins")).map((name) => `plugins/${name}/index`),
  "cli/main",
  "plugins/documents/worker",
  "plugins/company/reader-thread",
  "plugins/research/browser-relay",
];

/** Prompts, the claim check's weights, and the browser code that a server bundles for its own agency. */
const COPIED = /\.(?:md|json)$|^ui\/|^dashboard\/client\/|^plugins\/\w+\/dashboard\b/;

/** Whichever bundle a module ends up in, its `import.meta` names the place that mirrors its source. */
const keepPlaces: Plugin = {
  name: "keep-places",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const place = relative(source, path).replaceAll(sep, "/").replace(/ts$/, "js");
      const meta = `import { fileURLToPath as pathOfUrl } from "node:url";
        const url_ = new URL("${place}", import.meta.resolve("bullpen-agency")).href;
        const filename_ = pathOfUrl(url_), dirname_ = pathOfUrl(new URL(".", url_));`;
      const code = readFileSync(path, "utf8");
      return { contents: code.includes("import.meta.") ? `${meta}\n${code}` : code, loader: "ts" };
    }),
};

rmSync(dist, { recursive: true, force: true });
execFileSync(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), "-p", "tsconfig.build.json"], {
  cwd: root,
  stdio: ["ignore", 2, 2],
});
await build({
  entryPoints: ENTRIES.map((entry) => join(source, `${entry}.ts`)),
  outbase: source,
  outdir: dist,
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  packages: "external",
  format: "esm",
  platform: "node",
  define: {
    "import.meta.url": "url_",
    "import.meta.filename": "filename_",
    "import.meta.dirname": "dirname_",
  },
  plugins: [keepPlaces],
});
cpSync(source, dist, {
  recursive: true,
  filter: (path) => statSync(path).isDirectory() || COPIED.test(relative(source, path).replaceAll(sep, "/")),
});
