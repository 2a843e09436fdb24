import { jsonFileText } from "../core/text.ts";
import { firestoreIndexes } from "../store/firestore-indexes.ts";
import type { Catalog } from "./catalog.ts";
import { DEFAULT_REGION, EMULATED_PROJECT } from "./cloud-settings.ts";

const FIREBASE_CONFIG = {
  functions: {
    source: ".",
    codebase: "bullpen",
    runtime: "nodejs24",
    predeploy: "npm run build --if-present",
    // Firebase would otherwise deploy the project's .env, secrets and all, as plain configuration.
    configDir: ".bullpen/firebase",
    // Firebase does not read .gitignore. These match a name at any depth.
    ignore: ["node_modules", ".*", "*.db", "*.db-*", "*.jsonl", "*.local", "*.log", "*.test.ts", "tests"],
  },
  firestore: { location: DEFAULT_REGION, rules: "firestore.rules", indexes: "firestore.indexes.json" },
  emulators: { functions: { host: "127.0.0.1" }, tasks: { host: "127.0.0.1" }, ui: { enabled: false } },
};

const RULES = `rules_version = '2';

// Only the functions use the database, and rules do not apply to them.
service cloud.firestore {
  match /databases/{database}/documents {
    match /{document=**} {
      allow read, write: if false;
    }
  }
}
`;

/** The Firebase files of a new project, by name. They are its owner's to edit. */
export const FIREBASE_FILES: Readonly<Record<string, string>> = {
  "firebase.json": jsonFileText(FIREBASE_CONFIG),
  ".firebaserc": jsonFileText({ projects: { default: EMULATED_PROJECT } }),
  "firestore.rules": RULES,
};

/** The one Firebase file that follows the code. */
export function firestoreIndexFile({ collections }: Pick<Catalog, "collections">): Record<string, string> {
  return { "firestore.indexes.json": jsonFileText(firestoreIndexes(collections)) };
}
