import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import { Choice, Notice, Page, Snippet, useParam, useSession } from "../../ui/index.ts";
import { EmbeddingContext } from "./embedding.ts";

interface Server {
  origin: string;
  command: string;
  instructions: string;
  recipient: string | undefined;
}

interface Host {
  /** It calls from its maker's servers, and so cannot reach this machine's own address. */
  remote: boolean;
  steps(server: Server): { text: ComponentChildren; paste?: [label: string, text: string] }[];
}

const signIn = {
  text: "It opens this server’s sign-in page. Enter your key there, and allow the connection.",
};
const mcpAddress = (origin: string): [string, string] => ["MCP server URL", `${origin}/mcp`];

const HOSTS = {
  ChatGPT: {
    remote: true,
    steps: ({ origin }) => [
      {
        text: "At chatgpt.com/plugins, add a custom MCP server. Choose OAuth, and leave the client’s id and secret empty.",
        paste: mcpAddress(origin),
      },
      signIn,
      { text: "In a chat, mention the plugin with @ and ask for something." },
    ],
  },
  Claude: {
    remote: true,
    steps: ({ origin }) => [
      { text: "In Claude’s settings, under Connectors, add a custom connector.", paste: mcpAddress(origin) },
      signIn,
    ],
  },
  "Claude Desktop": {
    remote: false,
    steps: ({ command }) => [
      {
        text: "On the server’s machine, run this in the folder that holds your .env.",
        paste: ["Command", `${command} mcp --config`],
      },
      {
        text: "Merge what it prints into claude_desktop_config.json, and restart Claude. It will act as the operator.",
      },
    ],
  },
  "Claude Code": {
    remote: false,
    steps: ({ origin }) => [
      {
        text: "Run this in a terminal.",
        paste: ["Command", `claude mcp add --transport http bullpen ${origin}/mcp`],
      },
      signIn,
    ],
  },
  "Custom GPT": {
    remote: true,
    steps: ({ origin, instructions }) => [
      {
        text: "If your workspace still has Custom GPTs, paste these instructions into the editor.",
        paste: ["Instructions", instructions],
      },
      {
        text: "Create an action, and import its schema from this address.",
        paste: ["Schema URL", `${origin}/openapi.json`],
      },
      {
        text: "Under Authentication choose API Key and Bearer, and paste your key. A GPT that others can use needs a shared key, not your own.",
      },
      {
        text: "To share the GPT, give it this privacy policy.",
        paste: ["Privacy policy URL", `${origin}/privacy`],
      },
    ],
  },
  "Other MCP hosts": {
    remote: false,
    steps: ({ origin }) => [
      {
        text: "Add this to the host’s configuration, with your key in place of KEY.",
        paste: [
          "Configuration",
          JSON.stringify(
            { mcpServers: { bullpen: { url: `${origin}/mcp`, headers: { Authorization: "Bearer KEY" } } } },
            null,
            2,
          ),
        ],
      },
    ],
  },
  Scripts: {
    remote: false,
    steps: ({ origin, recipient }) => [
      {
        text: "Each action is a POST with a JSON body. Put your key in place of KEY.",
        paste: [
          "Command",
          `curl ${origin}/SendMessage \\\n  -H "Authorization: Bearer KEY" -H "Content-Type: application/json" \\\n  -d '${JSON.stringify({ recipient, message: "What can you do?", wait_seconds: 35 })}'`,
        ],
      },
      {
        text: "This document describes every action.",
        paste: ["OpenAPI URL", `${origin}/openapi.full.json`],
      },
    ],
  },
} satisfies Record<string, Host>;
type HostName = keyof typeof HOSTS;

/** The others need OAuth or Bullpen's own command line, which an embedded server does not have. */
const HOSTS_WITH_KEYS: HostName[] = ["Custom GPT", "Other MCP hosts", "Scripts"];

export function ConnectPage() {
  const { origin, command, agency } = useSession();
  const names = useContext(EmbeddingContext) ? HOSTS_WITH_KEYS : (Object.keys(HOSTS) as HostName[]);
  const [chosen, setName] = useParam("host");
  const name = names.find((one) => one === chosen) ?? (names[0] as HostName);
  const host: Host = HOSTS[name];
  return (
    <Page title="Connect" about="Work with the same team from the chat or the tool that you already use.">
      <Choice label="Host" options={names} value={name} onChange={setName} />
      {host.remote && !origin.startsWith("https:") && (
        <Notice tone="warn">
          This host can reach only a public HTTPS address, and this server’s is {origin}. Deploy it with{" "}
          <code>npm run deploy</code>, or set <code>BULLPEN_URL</code> to a tunnel’s address.
        </Notice>
      )}
      <div class="card">
        <ol class="steps" key={name}>
          {host
            .steps({ origin, command, instructions: agency.instructions, recipient: agency.recipients[0] })
            .map(({ text, paste }) => (
              <li class="step">
                <p>{text}</p>
                {paste && <Snippet label={paste[0]} text={paste[1]} />}
              </li>
            ))}
        </ol>
      </div>
      <p class="muted">
        The dashboard never shows a key. The server’s operator makes one with{" "}
        <code>{command} key create NAME</code>.
      </p>
    </Page>
  );
}
