// A card's side of the MCP Apps protocol. Everything that leaves the card goes through here.
import { type App, type AppEventMap, applyDocumentTheme } from "@modelcontextprotocol/ext-apps/app-with-deps";
import { ApiError, events } from "../../../ui/index.ts";

type ToolResult = AppEventMap["toolresult"];

/** The dashboard's variables that give way to the host's. Gains, losses and warnings keep their colours. */
const HOST_STYLES = {
  "--surface": "--color-background-primary",
  "--text": "--color-text-primary",
  "--muted": "--color-text-secondary",
  "--host-font": "--font-sans",
} as const;

export function followLooks(app: App): void {
  const { theme, styles, safeAreaInsets: insets } = app.getHostContext() ?? {};
  const { style } = document.documentElement;
  if (theme) applyDocumentTheme(theme);
  for (const [own, hosts] of Object.entries(HOST_STYLES))
    style.setProperty(own, styles?.variables?.[hosts] ?? null);
  if (insets) style.padding = `${insets.top}px ${insets.right}px ${insets.bottom}px ${insets.left}px`;
  events.dispatchEvent(new Event("theme"));
}

/** The action's reply, or its refusal. A host that could not reach the server may give neither. */
export function outcomeOf({ isError, structuredContent }: ToolResult): object | ApiError {
  const reply = structuredContent as { error?: ApiError } | undefined;
  if (reply && !isError) return reply;
  return reply?.error ? new ApiError(reply.error.code, reply.error.message) : unreachable();
}

const unreachable = () => new ApiError("offline", "The chat got no answer from the server.");

export function callerOf(app: App, readable: readonly string[]) {
  return async (name: string, input: object, signal?: AbortSignal) => {
    // A component asks no more after `not_found`.
    if (!readable.includes(name) || !app.getHostCapabilities()?.serverTools)
      throw new ApiError("not_found", "This card cannot get that here. The dashboard has it.");
    const outcome = await app
      .callServerTool({ name, arguments: { ...input } }, { signal })
      .then(outcomeOf, unreachable);
    if (outcome instanceof ApiError) throw outcome;
    return outcome;
  };
}

/** Resolves to whether the host opened it. */
export const openLink = (app: App, url: string) =>
  app.openLink({ url }).then(
    ({ isError }) => !isError,
    () => false,
  );

/** A card never sends the host a message, which would start a turn in the user's name. */
export function tellModel(app: App, text: string): void {
  // The card shows the same news, so a host that takes no notes loses only the note.
  app.updateModelContext({ content: [{ type: "text", text }] }).catch(() => {});
}
