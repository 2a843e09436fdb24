import { z } from "zod";
import type { Backend } from "../actions/invoke.ts";
import { html, page } from "../core/html.ts";
import { readSettings } from "../core/settings.ts";

/** ChatGPT asks for such a page before a GPT can be shared. */
export function privacyPage({ agency, platform }: Backend): string {
  const { BULLPEN_CONTACT } = readSettings(platform.env, { BULLPEN_CONTACT: z.string().optional() });
  const items = (list: "stores" | "shares") =>
    agency.plugins.flatMap(({ privacy }) => (privacy?.[list] ? html`<li>${privacy[list]}\n` : []));
  return page(
    `Privacy at ${agency.name}`,
    html`
<p>This server is run by its own operator, who can read everything that it stores.
Contact: ${BULLPEN_CONTACT ?? "whoever gave you your key or the link to this assistant"}.</p>

<h2>What is stored</h2>
<ul>
<li>The tasks that your assistant sends, their answers, and the id of the conversation. The rest of your chat never reaches this server.
<li>The steps that the agents took, for 30 days, or for good where they back a lasting record.
<li>Your schedules and notification settings.
${items("stores")}<li>The name on your key, hashes of your keys and tokens, and the totals that they have spent.
</ul>
<p>Logs hold no keys and no messages. Cookies serve only to sign you in, and nothing tracks you.</p>

<h2>Who else receives it</h2>
<ul>
<li>The operator's model provider gets your tasks, with whatever the agents read for them.
${items("shares")}<li>Any other tool that the operator has added gets what the agents send it.
<li>The operator's hosting provider stores the data.
</ul>

<h2>Deletion</h2>
<p>Your data is kept until it is deleted. With a personal key you can delete all of it yourself, at once:
send <code>{"confirm": "the name on your key"}</code> to <code>POST /DeleteMyData</code>. The operator can do it for you.
If you use a shared assistant with no key of your own, each chat is stored by itself, with no name, and the operator can delete those chats.
The spending totals stay, and so do any backups that the operator has made.</p>`,
  );
}
