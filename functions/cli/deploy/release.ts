// The steps that change the Firebase project. Each is safe to repeat.

import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BullpenError } from "../../core/errors.ts";
import type { Environment } from "../../core/settings.ts";
import { jsonFileText } from "../../core/text.ts";
import { firestoreIndexFile } from "../../runtime/cloud-files.ts";
import { dataFile } from "../../runtime/data-folder.ts";
import {
  actAsItself,
  type DeployedFunction,
  enableApis,
  FirebaseProject,
  type Grantee,
  listProjects,
  pasteInstructions,
  projectRole,
  tryGcloud,
} from "./google-tools.ts";
import type { DeployOptions, Plan } from "./plan.ts";
import { readProjectAliases, refusePrivateFiles, uploadedFiles } from "./project-folder.ts";
import { dotenvText, TOKEN } from "./settings.ts";

/** Firebase needs these to make the functions' own account, and does not turn them on itself. */
const ACCOUNT_APIS = ["iam.googleapis.com", "cloudresourcemanager.googleapis.com"];

export interface Release extends Grantee {
  url: string;
  token: string;
  tokenFile: string;
  /** Whether gcloud has just let the account act as itself. If not, the operator may have granted that earlier. */
  grantedActAs: boolean;
}

export function release(plan: Plan, options: DeployOptions): Release {
  const { projectId, projectNumber } = findProject(plan);
  const project = new FirebaseProject(projectId);
  const functions = project.functions();
  const deployedSettings = apiFunctionOf(plan, functions)?.environmentVariables ?? undefined;
  if (deployedSettings) refuseLostSecrets(plan, deployedSettings, options);
  else if (!options.sharedProject) refuseSharing(plan, project, functions);
  rememberProject(projectId);

  // Cloud Run answers at this address from the first deploy on, so the function can be told it beforehand.
  const ownUrl = `https://api-${projectNumber}.${plan.region}.run.app`;
  const lastUrl = deployedSettings?.BULLPEN_URL;
  const url = plan.url ?? (lastUrl?.endsWith(".run.app") ? undefined : lastUrl) ?? ownUrl;
  const token = plan.secrets[TOKEN] ?? project.secret(TOKEN) ?? randomBytes(32).toString("base64url");
  const secrets = { ...plan.secrets, [TOKEN]: token };
  for (const [name, value] of Object.entries(secrets)) {
    // Each stored version is billed, so an unchanged value gets no new one.
    if (project.secret(name) !== value) project.setSecret(name, value);
  }
  const tokenFile = dataFile(plan.dataFolder, `token.${projectId}`);
  writeFileSync(tokenFile, `${token}\n`, { mode: 0o600 });
  // The upload is checked again, because the token file is new and the data folder may lie inside the upload.
  refusePrivateFiles(uploadedFiles(), { [TOKEN]: token });
  const settings = { ...plan.settings, BULLPEN_URL: url, BULLPEN_SECRETS: Object.keys(secrets).join() };
  mkdirSync(plan.configFolder, { recursive: true, mode: 0o700 });
  writeFileSync(join(plan.configFolder, `.env.${projectId}`), dotenvText(settings));
  for (const [file, text] of Object.entries(firestoreIndexFile(plan.catalog))) writeFileSync(file, text);

  if (!deployedSettings) tryGcloud(enableApis(projectId, ...ACCOUNT_APIS));
  project.deploy("firestore");
  project.deploy("functions", buildAccountAdvice(projectId, projectNumber));
  const grantee = { projectId, account: accountOf(project, plan) };
  return { ...grantee, url, token, tokenFile, grantedActAs: tryGcloud(actAsItself(grantee)) };
}

/** What the operator does next with a new deployment. */
export function nextSteps({ url, tokenFile }: Release): string {
  return `
The operator's key is in ${tokenFile}. Give each person or GPT a key of their own:
  export BULLPEN_URL=${url} BULLPEN_TOKEN=$(cat ${tokenFile})
  npm exec --no -- bullpen key create NAME --remote

A Custom GPT
  Instructions     the text of schema/instructions.md
  Import from URL  ${url}/openapi.json
  Authentication   API key, Bearer: a key
  Privacy policy   ${url}/privacy
An MCP host, such as ChatGPT, Claude or an editor
  Server URL       ${url}/mcp
  Authentication   OAuth, signing in with a key; or the header Authorization: Bearer KEY
`;
}

const apiFunctionOf = (plan: Plan, functions: readonly DeployedFunction[]) =>
  functions.find(({ id, codebase }) => id === "api" && codebase === plan.codebase);

function findProject({ projectId }: Plan) {
  const projects = listProjects();
  const found = projects.find((project) => project.projectId === projectId);
  if (found) return found;
  const problem = projectId
    ? `You have no Firebase project ${projectId}.`
    : "Name a project with --project ID.";
  const yours = projects.map((project) => project.projectId).join(", ") || "none";
  throw new BullpenError(
    "bad_setting",
    `${problem} Yours: ${yours}. New ones: https://console.firebase.google.com`,
  );
}

/** Only the first project is remembered, so that a deploy to a second does not move the default. */
function rememberProject(projectId: string): void {
  const aliases = readProjectAliases();
  if (aliases.projects.default && !aliases.projects.default.startsWith("demo-")) return;
  aliases.projects.default = projectId;
  writeFileSync(".firebaserc", jsonFileText(aliases));
}

function refuseSharing(plan: Plan, project: FirebaseProject, functions: readonly DeployedFunction[]): void {
  if (functions.every(({ codebase }) => codebase === plan.codebase) && !project.hasApps()) return;
  throw new BullpenError(
    "conflict",
    `${project.id} already has apps or functions. A deploy replaces its Firestore rules, and any function ` +
      "named api, worker or tick. Use a new project, or pass --shared-project.",
  );
}

/** A deploy from a machine without the `.env` file must not quietly turn the model off. */
function refuseLostSecrets(plan: Plan, deployed: Environment, { without = [] }: DeployOptions): void {
  const lost = deployed.BULLPEN_SECRETS?.split(",").find(
    (name) => plan.catalog.secrets.includes(name) && !plan.secrets[name] && !without.includes(name),
  );
  if (lost) {
    throw new BullpenError(
      "bad_setting",
      `The deployed functions have ${lost}, which is not set here. Set it, or pass --without ${lost}.`,
    );
  }
}

/** An organization withholds the build role on purpose, so a deploy only tells the operator how to grant it. */
function buildAccountAdvice(projectId: string, projectNumber: string): string {
  const builder = { projectId, account: `${projectNumber}-compute@developer.gserviceaccount.com` };
  return (
    '\nIf it speaks of "a missing permission on the build service account", as in an organization\'s new project, ' +
    `that account needs a role. ${pasteInstructions(projectRole(builder, "roles/cloudbuild.builds.builder"))}`
  );
}

function accountOf(project: FirebaseProject, plan: Plan): string {
  const account = apiFunctionOf(plan, project.functions())?.serviceAccount;
  if (account) return account;
  throw new BullpenError("command_failed", "Firebase does not list the api function. Run this again.");
}
