import {
  Icon,
  Loaded,
  More,
  Page,
  type Route,
  ScopeTag,
  useScope,
  useSession,
} from "bullpen-agency/dashboard";
import { useLayoutEffect, useRef } from "preact/hooks";
import { startNewChat, useChatOfScope, useUsualChat } from "./chat-address.ts";
import { ChatList, useChats } from "./chat-list.tsx";
import { usePages } from "./client.ts";
import { Composer } from "./composer.tsx";
import { Exchange } from "./exchange.tsx";
import { useSending } from "./sending.ts";
import { isAtWork } from "./trace.ts";
import { Welcome } from "./welcome.tsx";

export function ChatPage({ params: { conversation } }: Route) {
  const chats = useChats();
  useUsualChat(conversation, chats);
  return (
    <div class="chats-and-chat">
      <ChatList chats={chats} current={conversation} />
      {conversation && <Chat key={conversation} conversation={conversation} />}
    </div>
  );
}

function Chat({ conversation }: { conversation: string }) {
  const chat = usePages(
    "GetChat",
    { conversation_id: conversation },
    { items: ({ tasks }) => tasks, id: (task) => task.task_id },
  );
  const runs = chat.data;
  const scopeName = useChatOfScope(conversation, runs);
  const sending = useSending(conversation, scopeName, runs);
  const log = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => log.current?.scrollTo(0, 0), [runs?.[0]?.task_id]);
  const { of: scopeOf, isOneOfSeveral } = useScope();
  const { agency } = useSession();
  // A browser opens few connections to one server, so only the first and the last in line are watched.
  const atWork = runs?.filter(isAtWork) ?? [];
  const watched = [atWork[0], atWork.at(-1)];

  const actions = (
    <>
      <button type="button" class="small" popovertarget="chats">
        Chats
      </button>
      <button
        type="button"
        class="small"
        aria-label="New chat"
        onClick={() => startNewChat(runs?.length === 0)}
      >
        <Icon name="plus" />
        <span class="wide-only">New chat</span>
      </button>
    </>
  );
  return (
    <Page title="Chat" kind="chat" about={scopeName && <ScopeTag name={scopeName} />} actions={actions}>
      {/* The log is laid out from the bottom, which keeps its end in view as an answer grows. */}
      <div class="log" ref={log}>
        <div class="column" role="log" aria-label="Conversation">
          <More of={chat} label="Show earlier messages" />
          <Loaded from={chat}>
            {(all) =>
              all.length === 0 ? (
                <Welcome onPick={sending.sendText} />
              ) : (
                all
                  .toReversed()
                  .map((run) => (
                    <Exchange
                      key={run.task_id}
                      run={run}
                      isWatched={watched.includes(run)}
                      namesScope={all.some((other) => scopeOf(other) !== scopeName)}
                      onTryAgain={run.can_try_again ? () => sending.sendText(run.message ?? "") : undefined}
                    />
                  ))
              )
            }
          </Loaded>
        </div>
      </div>
      <Composer
        sending={sending}
        prompt={`Message ${agency.name}${isOneOfSeveral && scopeName ? ` about “${scopeName}”` : ""}`}
      />
    </Page>
  );
}
