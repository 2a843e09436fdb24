import { Icon, Loaded, More, type Paged, pathTo, sentence, Time, useScope } from "bullpen-agency/dashboard";
import { useRef } from "preact/hooks";
import { type Chat, usePages } from "./client.ts";

export const useChats = () =>
  usePages(
    "ListChats",
    {},
    { items: ({ chats }) => chats, id: (chat) => chat.conversation_id, refreshMs: () => Infinity },
  );

/** The address of the chat that a task, or a row of the list, belongs to. */
export function useChatPath() {
  const scope = useScope();
  return (one: { conversation_id: string }) =>
    pathTo("chat", { conversation: one.conversation_id, ...(scope.noun && { [scope.noun]: scope.of(one) }) });
}

export function ChatList({ chats, current }: { chats: Paged<Chat>; current: string | undefined }) {
  const scope = useScope();
  const pathOf = useChatPath();
  const panel = useRef<HTMLElement>(null);
  const row = (chat: Chat) => (
    <li key={chat.conversation_id}>
      <a
        href={pathOf(chat)}
        aria-current={chat.conversation_id === current ? "page" : undefined}
        onClick={() => panel.current?.togglePopover(false)}
      >
        <span class="clipped">{chat.title}</span>
        <small class="muted clipped">
          {scope.of(chat) && `${scope.of(chat)} · `}
          {chat.started_by && `${sentence(chat.started_by)} · `}
          <Time iso={chat.last_sent_at} />
        </small>
      </a>
    </li>
  );
  return (
    <nav id="chats" ref={panel} popover="auto" aria-label="Chats">
      <header class="heading">
        <h2>Chats</h2>
        <button type="button" class="quiet" popovertarget="chats" aria-label="Close the list of chats">
          <Icon name="close" />
        </button>
      </header>
      <Loaded from={chats}>
        {(all) =>
          all.length ? <ul>{all.map(row)}</ul> : <p class="muted fine">Your chats will show here.</p>
        }
      </Loaded>
      <More of={chats} />
    </nav>
  );
}
