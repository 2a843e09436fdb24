import type { App } from "@modelcontextprotocol/ext-apps/app-with-deps";
import type { ComponentType } from "preact";
import { useErrorBoundary, useState } from "preact/hooks";
import { type CardProps, Notice, Problem, ScopeContext, useScope, useSession } from "../../../ui/index.ts";
import { openLink, tellModel } from "./host.ts";

interface FrameProps extends Pick<CardProps<object>, "reply" | "repliedAt"> {
  app: App;
  View: ComponentType<CardProps<object>>;
}

/** Draws a plug-in's card, and hands every link in it to the host. */
export function Frame({ app, View, reply, repliedAt }: FrameProps) {
  const { origin } = useSession();
  const { noun, of } = useScope();
  const scope = of(reply);
  const [unopened, setUnopened] = useState<string>();
  const [fault] = useErrorBoundary();

  async function open(address: string): Promise<void> {
    const url = address.startsWith("#") ? `${origin}/${inScope(address, noun, scope)}` : address;
    setUnopened((await openLink(app, url)) ? undefined : url);
  }
  function onClick(event: MouseEvent): void {
    const address = (event.target as Element).closest("a")?.getAttribute("href");
    if (!address || event.button > 1) return;
    event.preventDefault();
    open(address);
  }

  if (fault) return <Problem error={{ message: `This card cannot be drawn: ${fault.message}` }} />;
  return (
    <div class="chat-card" onClickCapture={onClick} onAuxClickCapture={onClick}>
      <ScopeContext.Provider value={{ name: scope }}>
        <View reply={reply} repliedAt={repliedAt} tellModel={(note) => tellModel(app, note)} />
      </ScopeContext.Provider>
      {unopened && (
        <Notice tone="warn">
          The chat did not open the link. Its address is <code>{unopened}</code>
        </Notice>
      )}
    </div>
  );
}

/** The dashboard opens on the scope, such as the account, that the card shows. */
function inScope(path: string, field: string | undefined, scope: string | undefined): string {
  const [page, query] = path.split("?");
  const params = new URLSearchParams(query);
  if (!field || !scope || params.has(field)) return path;
  params.set(field, scope);
  return `${page}?${params}`;
}
