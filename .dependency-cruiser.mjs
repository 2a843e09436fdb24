// The rules for imports under functions/. docs/architecture.md explains the layers.

/** From the top down. A module imports only from its own layer and those below it. */
const LAYERS = [
  ["cli/", "demo/", "index.ts", "firebase.ts", "server.ts", "testing.ts", "toolkit.ts"],
  ["runtime/"],
  ["agencies/"],
  ["http/"],
  ["mcp/", "dashboard/"],
  ["plugins/"],
  ["lib.ts", "ui/"],
  ["actions/", "tool-sources/"],
  ["engine/"],
  ["models/"],
  ["platform.ts"],
  ["store/", "net/"],
  ["core/"],
];

const under = (...places) => `^functions/(${places.join("|")})`;
const rule = (name, from, to) => ({ name, severity: "error", from, to });

const PLUGIN_ENTRY = "plugins/[^/]+/(index\\.ts|dashboard\\.tsx|dashboard/index\\.tsx)$";
const OPTIONAL_PLUGIN = "plugins/(trading|market|research|company|alerts)/";

export default {
  forbidden: [
    rule("no-cycle", {}, { circular: true }),
    rule("no-missing-module", {}, { couldNotResolve: true, path: "^(\\.|bullpen-agency)" }),
    ...LAYERS.slice(1).map((layer, index) =>
      rule(
        "imports-run-down",
        { path: under(...layer) },
        { path: under(...LAYERS.slice(0, index + 1).flat()) },
      ),
    ),
    rule(
      "plugins-use-only-what-a-builder-can",
      { path: "^functions/((?:plugins|agencies)/[^/]+/)" },
      { path: "^functions/", pathNot: under("$1", "lib\\.ts", "ui/index\\.ts", PLUGIN_ENTRY) },
    ),
    rule(
      "doors-know-only-who-may-pass",
      { path: under("http/", "mcp/", "dashboard/") },
      { path: under("plugins/"), pathNot: under("plugins/(keys|oauth)/index\\.ts") },
    ),
    rule(
      "optional-plugins-stay-optional",
      { path: under("runtime/", "plugins/"), pathNot: under(OPTIONAL_PLUGIN) },
      { path: under(OPTIONAL_PLUGIN) },
    ),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    // Imports of types count too.
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
