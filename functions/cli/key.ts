import { Command } from "commander";
import type { z } from "zod";
import type { createKey, deleteOwner, listKeys, revokeKey } from "../plugins/keys/index.ts";
import { OAUTH_PATHS, OAUTH_SCOPE, type setGptClient } from "../plugins/oauth/index.ts";
import { localEnvironment, runtimeSettings } from "../runtime/settings.ts";
import type { ActionClient } from "./client.ts";
import { asOperator, remoteOption } from "./operator.ts";
import { aligned } from "./terminal.ts";

type Reply<Called extends { output: z.ZodType }> = z.output<Called["output"]>;
type KeyPage = Reply<typeof listKeys>;
type KeyList = Omit<KeyPage, "next_cursor">;
interface Options {
  remote?: boolean;
  json?: boolean;
  shared?: boolean;
  callback?: string;
  newSecret?: boolean;
}

const keyCommand = new Command("key").description("make, list and revoke people's keys");

keyCommand
  .command("create")
  .description("print a new key for the owner NAME")
  .argument("<name>")
  .option("--shared", "for a published GPT: each conversation is its own owner")
  .addOption(remoteOption())
  .action(async (name: string, options: Options) => {
    const made = await asOperator(options, (call) =>
      call<Reply<typeof createKey>>("CreateKey", { name, shared: options.shared }),
    );
    console.log(made.key);
    console.error(`That is key ${made.key_id}, for ${made.name}. It cannot be shown again.`);
    if (made.has_data) {
      console.error(
        `${made.name} already has data here, and this key reaches all of it. If it is for someone else, revoke it and use another name.`,
      );
    }
  });

keyCommand
  .command("list")
  .description("list the keys and what each has spent")
  .option("--json", "print the keys and totals as JSON")
  .addOption(remoteOption())
  .action(async (options: Options) => {
    const listed = await asOperator(options, allKeys);
    console.log(options.json ? JSON.stringify(listed, null, 2) : aligned(keyRows(listed)));
  });

keyCommand
  .command("revoke")
  .description("revoke one key by its id, or all that have a name; the data stays")
  .argument("<id-or-name>")
  .addOption(remoteOption())
  .action(async (key: string, options: Options) => {
    const { revoked } = await asOperator(options, (call) =>
      call<Reply<typeof revokeKey>>("RevokeKey", { key }),
    );
    for (const { key_id, name } of revoked) console.log(`Revoked key ${key_id} of ${name}.`);
  });

const eraseCommand = new Command("erase")
  .description("delete an owner's keys and all their data, for good")
  .argument("<name>")
  .requiredOption("--yes", "confirm it")
  .addOption(remoteOption())
  .action(async (name: string, options: Options) => {
    const { deleted } = await asOperator(options, (call) =>
      call<Reply<typeof deleteOwner>>("DeleteOwner", { name }),
    );
    console.log(`Deleted ${deleted} records.`);
  });

const gptClientCommand = new Command("gpt-client")
  .description("make or change the OAuth client of a Custom GPT")
  .argument("<name>", "shown on the consent page")
  .option("--callback <url>", "the callback URL that the GPT editor shows")
  .option("--new-secret", "replace the secret")
  .addOption(remoteOption())
  .action(async (name: string, options: Options) => {
    const input = { name, callback_url: options.callback, new_secret: options.newSecret };
    const client = await asOperator(options, (call) =>
      call<Reply<typeof setGptClient>>("SetGptClient", input),
    );
    const origin = runtimeSettings(localEnvironment()).BULLPEN_URL ?? "BULLPEN_URL";
    const rows = [
      ["Client ID", client.client_id],
      ["Client Secret", client.client_secret ?? "(unchanged)"],
      ["Authorization URL", origin + OAUTH_PATHS.authorization],
      ["Token URL", origin + OAUTH_PATHS.token],
      ["Scope", OAUTH_SCOPE],
    ];
    console.log(aligned(rows));
    if (!options.callback)
      console.error("\nSave the GPT, then run this again with --callback and its callback URL.");
  });

async function allKeys(call: ActionClient): Promise<KeyList> {
  let page = await call<KeyPage>("ListKeys");
  const { keys, operator, deployment } = page;
  while (page.next_cursor) {
    page = await call<KeyPage>("ListKeys", { cursor: page.next_cursor });
    keys.push(...page.keys);
  }
  return { keys, operator, deployment };
}

function keyRows({ keys, operator, deployment }: KeyList): string[][] {
  const spent = ({ today, this_month }: KeyPage["operator"]) =>
    [today, this_month].map(({ dollars, tokens }) => `$${Number(dollars).toFixed(4)} (${tokens} tokens)`);
  return [
    ["NAME", "KIND", "ID", "TODAY", "THIS MONTH"],
    ["operator", "token", "", ...spent(operator)],
    ...keys.map((key) => {
      const kind = key.revoked_at ? "revoked" : key.shared ? "shared" : "personal";
      return [key.name, kind, key.key_id, ...spent(key)];
    }),
    ["(all)", "", "", ...spent(deployment)],
  ];
}

export const keyCommands: Command[] = [keyCommand, eraseCommand, gptClientCommand];
