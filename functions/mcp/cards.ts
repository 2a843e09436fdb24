// Serves the actions' cards as MCP Apps. A host that shows none ignores all of this.
import { RESOURCE_MIME_TYPE, RESOURCE_URI_META_KEY } from "@modelcontextprotocol/ext-apps/server";
import { ProtocolError, ProtocolErrorCode, type Server } from "@modelcontextprotocol/server";
import type { Action } from "../actions/action.ts";
import type { Backend } from "../actions/invoke.ts";
import { publicError } from "../core/errors.ts";
import { onFirstUse } from "../core/first-use.ts";

const RESOURCE = {
  mimeType: RESOURCE_MIME_TYPE,
  _meta: { ui: { csp: { connectDomains: [], resourceDomains: [] }, prefersBorder: true } },
};

const uriOf = ({ name }: Action) => `ui://bullpen/${name}.html`;

/** What a tool's `_meta` says of its card, under the present key and the one that older hosts read. */
export const cardMeta = (action: Action) =>
  action.card && { ui: { resourceUri: uriOf(action) }, [RESOURCE_URI_META_KEY]: uriOf(action) };

/** Gives a function that adds the cards to a server. Each card is built when a host first reads it. */
export function cardResources(backend: Backend): (server: Server) => void {
  const cards = backend.actions.flatMap((action) => {
    const { name, card } = action;
    if (!card) return [];
    const page = onFirstUse(async () => (await import("../dashboard/card-page.ts")).cardPage(backend, card));
    return { name, uri: uriOf(action), page };
  });
  const resources = cards.map(({ name, uri }) => ({ name: `${name} card`, uri, ...RESOURCE }));

  return (server) => {
    server.registerCapabilities({ resources: {} });
    server.setRequestHandler("resources/list", () => ({ resources }));
    server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
    server.setRequestHandler("resources/read", async ({ params: { uri } }) => {
      const card = cards.find((one) => one.uri === uri);
      if (!card)
        throw new ProtocolError(
          ProtocolErrorCode.InvalidParams,
          "There is no such card; see resources/list.",
        );
      const text = await card.page().catch((thrown) => {
        const { message } = publicError(thrown, backend.platform.log);
        throw new ProtocolError(ProtocolErrorCode.InternalError, message);
      });
      return { contents: [{ uri, text, ...RESOURCE }] };
    });
  };
}
