import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { type DeployOptions, makePlan } from "../../functions/cli/deploy/plan.ts";
import { release } from "../../functions/cli/deploy/release.ts";
import { FIREBASE_FILES } from "../../functions/runtime/cloud-files.ts";
import { signedFile } from "../backup/signed-file.ts";
import { bullpen, ROOT } from "../support/process.ts";
import { MODEL_KEY, project } from "./project.ts";

/** The same, as this process's working folder and whole environment. */
function enter(...given: Parameters<typeof project>) {
  const made = project(...given);
  process.chdir(made.cwd);
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(made.env)) vi.stubEnv(name, value);
  onTestFinished(() => {
    process.chdir(ROOT);
    vi.unstubAllEnvs();
  });
  return made;
}

const deploy = async (options: DeployOptions = {}) => release(await makePlan(options), options);

test("a dry run changes nothing and runs nothing, even when npm has kept the flag", async () => {
  const { cwd, env, google } = project("BULLPEN_MODEL=gpt-test\nDATABASE_URL=postgres://a:b@c/d");
  const before = readdirSync(cwd);
  const runs = await Promise.all([
    bullpen(["deploy", "--dry-run"], { cwd, env }),
    bullpen(["deploy"], { cwd, env: { ...env, npm_config_dry_run: "true" } }),
  ]);
  for (const run of runs)
    expect(run).toMatchObject({ code: 0, stdout: expect.stringMatching(/Not sent +DATABASE_URL/) });
  expect([readdirSync(cwd), google().calls]).toEqual([before, []]);
});

test("a second deploy keeps the project, the address, the token and each secret's version", async () => {
  const { cwd, read, google } = enter(
    `OPENAI_API_KEY=${MODEL_KEY}\nBULLPEN_URL=https://tunnel.example.com\nPORT=1`,
  );
  const first = await deploy({ project: "my-desk" });
  expect(first).toMatchObject({ url: "https://api-123456.us-central1.run.app", grantedActAs: true });
  expect(read(first.tokenFile).trim()).toBe(google().secrets.BULLPEN_TOKEN);
  expect(statSync(join(cwd, first.tokenFile)).mode & 0o777).toBe(0o600);
  expect(google().functions[0]).toHaveProperty("environmentVariables", {
    BULLPEN_REGION: "us-central1",
    BULLPEN_SECRETS: "OPENAI_API_KEY,BULLPEN_TOKEN",
    BULLPEN_URL: first.url,
  });
  expect(await deploy()).toEqual(first);
  expect(google().calls.filter((call) => call.startsWith("functions:secrets:set"))).toHaveLength(2);

  writeFileSync(".env", "");
  await expect(deploy()).rejects.toThrow("have OPENAI_API_KEY, which is not set here");
  await deploy({ without: ["OPENAI_API_KEY"] });
  expect(google().functions[0]).toHaveProperty("environmentVariables.BULLPEN_SECRETS", "BULLPEN_TOKEN");
});

test("the allowed addresses are sent only as the limit on all fetches, and a local page may call the functions", async () => {
  enter("BULLPEN_FETCH_ALLOW=wiki.example:443\nBULLPEN_CORS_ORIGINS=http://localhost:3000");
  const always = { BULLPEN_CORS_ORIGINS: "http://localhost:3000", BULLPEN_REGION: "us-central1" };
  expect((await makePlan({})).settings).toEqual(always);
  vi.stubEnv("BULLPEN_FETCH_PUBLIC", "off");
  expect((await makePlan({})).settings).toEqual({
    ...always,
    BULLPEN_FETCH_ALLOW: "wiki.example:443",
    BULLPEN_FETCH_PUBLIC: "off",
  });
});

test("a project whose Functions API is still off gets its first deploy", async () => {
  const { google } = enter("", {
    listRefusal: "403, Cloud Functions API has not been used in project 123456 before or it is disabled.",
  });
  await deploy({ project: "my-desk" });
  expect(google().functions).toMatchObject([{ id: "api" }]);
});

test("a build that fails names the role that an organization's new project lacks", async () => {
  enter("", { buildFails: true });
  await expect(deploy({ project: "my-desk" })).rejects.toThrow(
    "gcloud projects add-iam-policy-binding my-desk --member=serviceAccount:123456-compute@developer.gserviceaccount.com --role=roles/cloudbuild.builds.builder",
  );
});

test("the token that a first deploy makes is not uploaded with a data folder", async () => {
  const { google } = enter("BULLPEN_DATA=data");
  await expect(deploy({ project: "my-desk" })).rejects.toThrow("data/token.my-desk holds BULLPEN_TOKEN");
  expect(google().functions).toEqual([]);
});

test("a key travels with its base URL, and a secret that nobody declared does not travel", async () => {
  enter("BULLPEN_MAIL_PASSWORD=hunter2\nBULLPEN_TOKENS_PER_DAY=900000");
  vi.stubEnv("OPENAI_API_KEY", MODEL_KEY).stubEnv("OPENAI_BASE_URL", "https://models.example.com/v1");
  vi.stubEnv("OTHER_BASE_URL", "https://other.example.com");
  const { secrets, settings, leftBehind } = await makePlan({});
  expect({ secrets, settings, leftBehind }).toEqual({
    secrets: { OPENAI_API_KEY: MODEL_KEY },
    settings: {
      BULLPEN_REGION: "us-central1",
      BULLPEN_TOKENS_PER_DAY: "900000",
      OPENAI_BASE_URL: "https://models.example.com/v1",
    },
    leftBehind: ["BULLPEN_MAIL_PASSWORD"],
  });
});

test("a remote browser's address travels as a secret, and this machine's browser stays", async () => {
  const address = "wss://browser.example.com/?token=made-up-for-this-test";
  enter(`BULLPEN_BROWSER=${address}`);
  await expect(makePlan({})).rejects.toThrow("npm install --save-prod @playwright/mcp");
  writeFileSync("package.json", JSON.stringify({ dependencies: { "@playwright/mcp": "*" } }));
  const plan = await makePlan({});
  expect(plan.secrets).toEqual({ BULLPEN_BROWSER: address });
  expect(plan.description.Browser).toBe("remote, at browser.example.com");

  for (const local of ["off", "./chromium", "ws://127.0.0.1:9222", "http://localhost:9222"]) {
    vi.stubEnv("BULLPEN_BROWSER", local);
    const { secrets, settings } = await makePlan({});
    expect({ ...secrets, ...settings }).not.toHaveProperty("BULLPEN_BROWSER");
  }
});

test.each([
  ["BULLPEN_TOKEN=secret", "24 characters"],
  ["OPENAI_BASE_URL=http://localhost:11434/v1", "OPENAI_BASE_URL names this machine"],
  [
    "BULLPEN_FETCH_PUBLIC=off\nBULLPEN_FETCH_ALLOW=wiki.example:443,127.0.0.1:8080",
    "BULLPEN_FETCH_ALLOW names this machine",
  ],
  ["BULLPEN_MARKET=../prices", "BULLPEN_MARKET: give a relative path"],
  ["BULLPEN_MODEL_API=telepathy", "BULLPEN_MODEL_API"],
  ["BULLPEN_REGION=Europe", "BULLPEN_REGION"],
])("%s is refused before anything is sent", async (dotenv, cause) => {
  enter(dotenv);
  await expect(makePlan({})).rejects.toThrow(cause);
});

test.each([
  ["an export", signedFile([])],
  ["an export", Buffer.from(`\ufeff${signedFile([])}`, "utf16le")],
  ["a database", "SQLite format 3\0"],
  ["a private key", '{\n  "type": "service_account"'],
  ["OPENAI_API_KEY", `my key is ${MODEL_KEY}`],
])("a file that holds %s is not uploaded, whatever its name", async (what, content) => {
  enter(`OPENAI_API_KEY=${MODEL_KEY}`);
  mkdirSync("notes");
  writeFileSync("notes/old.txt", content);
  await expect(makePlan({})).rejects.toThrow(`notes/old.txt holds ${what}`);
});

test.each([
  [{ signedIn: false }, "my-desk", "Sign in to Firebase first"],
  [{}, undefined, "Name a project with --project ID. Yours: my-desk."],
  [{}, "not-mine", "You have no Firebase project not-mine"],
  [{ apps: [{}] }, "my-desk", "replaces its Firestore rules"],
  [{ functions: [{ id: "api", codebase: "default" }] }, "my-desk", "already has apps or functions"],
  [{ listRefusal: "503, The service is currently unavailable." }, "my-desk", "Failed to list functions"],
  [
    { listRefusal: "403, Permission 'cloudfunctions.functions.list' denied" },
    "my-desk",
    "Failed to list functions",
  ],
])("with %j and the project %s, nothing is changed", async (initial, id, cause) => {
  const { google } = enter("", initial);
  await expect(deploy({ project: id })).rejects.toThrow(cause);
  expect(google().calls.filter((call) => !/^\w+:list/.test(call))).toEqual([]);
});

test("this project's own Firebase files are those that a new project gets", () => {
  const own = (name: string) => readFileSync(join(ROOT, name), "utf8");
  expect(JSON.parse(own("firebase.json")).functions).toEqual(
    JSON.parse(FIREBASE_FILES["firebase.json"]!).functions,
  );
  expect(own("firestore.rules")).toBe(FIREBASE_FILES["firestore.rules"]);
});
