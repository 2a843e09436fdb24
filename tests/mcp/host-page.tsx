// A chat host in the browser, made of the MCP Apps SDK's own bridge. chat-host.ts drives it.
import {
  AppBridge,
  type McpUiHostCapabilities,
  PostMessageTransport,
} from "@modelcontextprotocol/ext-apps/app-bridge";

/** Passes a card's request to the test, which holds the MCP client. */
declare function fromCard(kind: string, params: unknown): Promise<any>;

const bridges: AppBridge[] = [];

/** Resolves when the card is ready for its tool's result. */
async function addCard(html: string, sandbox: string, capabilities: McpUiHostCapabilities): Promise<void> {
  const frame = document.createElement("iframe");
  frame.setAttribute("sandbox", sandbox);
  frame.style.cssText = "display: block; width: 100%; max-width: 720px; border: 0";
  document.body.append(frame);
  const hostContext = { theme: "light" } as const;
  const bridge = new AppBridge(null, { name: "test", version: "1" }, capabilities, { hostContext });
  bridges.push(bridge);
  bridge.oncalltool = (params) => fromCard("call", params);
  bridge.onopenlink = (params) => fromCard("link", params);
  bridge.onmessage = (params) => fromCard("message", params);
  if (capabilities.updateModelContext) bridge.onupdatemodelcontext = (params) => fromCard("note", params);
  bridge.addEventListener("sizechange", ({ height }) => frame.style.setProperty("height", `${height}px`));
  const ready = new Promise((resolve) => bridge.addEventListener("initialized", resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow!, frame.contentWindow!));
  frame.srcdoc = html;
  await ready;
}

Object.assign(window, { addCard, bridges });
