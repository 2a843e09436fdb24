// Runs the firebase and gcloud commands, and builds the gcloud commands that grant what Firebase leaves out.
import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { z } from "zod";
import { BullpenError } from "../../core/errors.ts";

/** The firebase command is too large to be a dependency, so npm fetches this version when it is first needed. */
export const FIREBASE_TOOLS = "firebase-tools@15.38.1";

const FUNCTIONS_API_OFF = /Cloud Functions API has not been used in project/;

function run(command: string, args: readonly string[], options: SpawnSyncOptions = {}) {
  // On Windows npm and gcloud are scripts that need a shell. That is safe, as no argument holds a space or a quote.
  const result = spawnSync(command, args, { shell: process.platform === "win32", ...options });
  return {
    ok: result.status === 0,
    stdout: String(result.stdout ?? ""),
    stderr: String(result.stderr ?? ""),
  };
}

const firebase = (args: readonly string[], options?: SpawnSyncOptions) =>
  run("npm", ["exec", "--yes", `--package=${FIREBASE_TOOLS}`, "--", "firebase", ...args], options);

const failed = (args: readonly string[], detail: string) =>
  new BullpenError("command_failed", `firebase ${args[0]} failed: ${detail.trim()}`);

/** Runs a firebase command with --json, and returns its checked result. */
function firebaseJson<Result>(args: readonly string[], shape: z.ZodType<Result>): Result {
  const { ok, stdout, stderr } = firebase([...args, "--json"]);
  if (!stdout.startsWith("{")) throw failed(args, stdout + stderr);
  const { result, error } = JSON.parse(stdout);
  if (!ok) throw failed(args, error);
  return shape.parse(result);
}

export function listProjects() {
  try {
    return firebaseJson(
      ["projects:list"],
      z.array(z.object({ projectId: z.string(), projectNumber: z.string() })),
    );
  } catch (error) {
    if (!/firebase login/.test(String(error))) throw error;
    throw new BullpenError("not_signed_in", `Sign in to Firebase first: npx ${FIREBASE_TOOLS} login`);
  }
}

const deployedFunction = z.object({
  id: z.string(),
  codebase: z.string().optional(),
  serviceAccount: z.string().nullish(),
  environmentVariables: z.record(z.string(), z.string()).nullish(),
});
export type DeployedFunction = z.infer<typeof deployedFunction>;

/** One Firebase project, through the Firebase command. */
export class FirebaseProject {
  readonly id: string;

  constructor(id: string) {
    this.id = id;
  }

  /**
   * A project that has never had a function refuses to list them, since the API is off. Any other
   * failure must not pass for an empty project, and only the debugging output tells the two apart.
   */
  functions(): DeployedFunction[] {
    const args = ["functions:list", "--project", this.id];
    try {
      return firebaseJson(args, z.array(deployedFunction));
    } catch (error) {
      if (FUNCTIONS_API_OFF.test(firebase([...args, "--debug"]).stdout)) return [];
      throw error;
    }
  }

  /** Whether the project has web or mobile apps, which depend on the Firestore rules that a deploy replaces. */
  hasApps(): boolean {
    return firebaseJson(["apps:list", "--project", this.id], z.array(z.unknown())).length > 0;
  }

  secret(name: string): string | undefined {
    const args = ["functions:secrets:access", name, "--project", this.id];
    const { ok, stdout, stderr } = firebase(args);
    if (ok) return stdout.trim().split("\n").at(-1);
    if (/\b404\b|DESTROYED/.test(stdout + stderr)) return undefined;
    throw failed(args, stdout + stderr);
  }

  /** The value goes by standard input, so that no process list shows it. */
  setSecret(name: string, value: string): void {
    const args = ["functions:secrets:set", name, "--data-file", "-", "--project", this.id];
    const { ok, stdout, stderr } = firebase(args, { input: value });
    if (!ok) throw failed(args, stdout + stderr);
  }

  /** The command prints its own errors, and `advice` follows them. */
  deploy(part: "firestore" | "functions", advice = ""): void {
    // --force creates the functions' account and touches no other codebase. With Firestore it would delete
    // other apps' indexes.
    const args = ["deploy", "--only", part, "--project", this.id, "--non-interactive"];
    if (part === "functions") args.push("--force");
    if (!firebase(args, { stdio: ["ignore", 2, 2] }).ok)
      throw failed(args, `see above. Running this again is safe.${advice}`);
  }
}

/** Returns false if gcloud is missing, is not signed in, or fails. */
export const tryGcloud = (args: readonly string[]) => run("gcloud", [...args, "--quiet"]).ok;

export interface Grantee {
  projectId: string;
  /** The address of a service account. */
  account: string;
}

export const projectRole = ({ projectId, account }: Grantee, role: string) => [
  ...["projects", "add-iam-policy-binding", projectId],
  ...[`--member=serviceAccount:${account}`, `--role=${role}`, "--condition=None"],
];

/**
 * Cloud Tasks calls the worker as the functions' account, which must be allowed to act as itself. Firebase
 * grants only project-wide roles, and project-wide this role would let it act as any account.
 */
export const actAsItself = ({ projectId, account }: Grantee) => [
  ...["iam", "service-accounts", "add-iam-policy-binding", account, `--project=${projectId}`],
  ...[`--member=serviceAccount:${account}`, "--role=roles/iam.serviceAccountUser"],
];

export function enableApis(projectId: string, ...apis: string[]): string[] {
  return ["services", "enable", ...apis, `--project=${projectId}`];
}

/** The end of an error message, with gcloud commands for the operator to paste. */
export function pasteInstructions(...commands: readonly string[][]): string {
  const lines = commands.map((words) => `  gcloud ${words.join(" ")}`);
  return ["Run this, here or at https://shell.cloud.google.com, and deploy again:", ...lines].join("\n");
}
