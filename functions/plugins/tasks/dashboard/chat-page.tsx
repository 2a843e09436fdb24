import {
  goTo,
  Icon,
  Loaded,
  More,
  Page,
  Problem,
  type Route,
  randomId,
  recall,
  remember,
  useScope,
  useSession,
  useSubmission,
} from "bullpen-agency/dashboard";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { call, usePages } from "./client.ts";
import { Exchange } from "./exchange.tsx";
import { Welcome } from "./welcome.tsx";

/** Unsent text by conversation, so that a look at another page does not lose it. */
const drafts = new Map<string, string>();

export function ChatPage({ subject }: Route) {
  const { agency } = useSession();
  const [conversation] = useState(() => subject ?? recall("conversation") ?? "dashboard");
  useEffect(() => remember("conversation", conversation), [conversation]);
  const scope = useScope();
  const chat = usePages(
    "GetChat",
    { conversation_id: conversation },
    { items: ({ tasks }) => tasks, id: (task) => task.task_id },
  );
  const {
    run: send,
    busy,
    error,
  } = useSubmission((request_id, message: string) =>
    call("Chat", { message, ...scope.field, request_id, conversation_id: conversation, wait_seconds: 0 }),
  );
  const log = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => log.current?.scrollTo(0, 0), [chat.data?.[0]?.task_id]);

  const newChat = (
    <button type="button" class="small" onClick={() => goTo("chat", `dashboard-${randomId()}`)}>
      <Icon name="plus" />
      New chat
    </button>
  );
  return (
    <Page title="Chat" kind="chat" actions={!!chat.data?.length && newChat}>
      {/* The log is laid out from the bottom, which keeps its end in view as an answer grows. */}
      <div class="log" ref={log}>
        <div class="column" role="log" aria-label="Conversation">
          <More of={chat} label="Show earlier messages" />
          <Loaded from={chat}>
            {(tasks) =>
              tasks.length ? (
                tasks
                  .toReversed()
                  .map((task) => <Exchange key={task.task_id} task={task} latest={task === tasks[0]} />)
              ) : (
                <Welcome onPick={send} />
              )
            }
          </Loaded>
        </div>
      </div>
      <div class="column">
        <Problem error={error} />
        <Composer
          prompt={`Message the ${agency.entry}${scope.isOneOfSeveral ? ` about “${scope.name}”` : ""}`}
          conversation={conversation}
          busy={busy}
          onSend={send}
        />
      </div>
    </Page>
  );
}

interface ComposerProps {
  prompt: string;
  conversation: string;
  busy: boolean;
  onSend(message: string): Promise<boolean>;
}

function Composer({ prompt, conversation, busy, onSend }: ComposerProps) {
  const [text, setText] = useState(drafts.get(conversation) ?? "");
  drafts.set(conversation, text);
  const box = useRef<HTMLTextAreaElement>(null);
  // On a touch screen the focus would bring up a keyboard, and Enter there is for a new line.
  const hasKeyboard = matchMedia("(pointer: fine)").matches;
  useLayoutEffect(() => void (hasKeyboard && box.current?.focus()), []);

  async function submit(event: Event) {
    event.preventDefault();
    // The text stays until the server has it, and what was typed meanwhile stays after that.
    if (text.trim() && (await onSend(text)))
      setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
  }
  return (
    <form class="composer" onSubmit={submit}>
      <textarea
        ref={box}
        rows={1}
        value={text}
        aria-label="Message"
        placeholder={prompt}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (hasKeyboard && event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(event);
        }}
      />
      <button type="submit" class="primary" aria-label="Send" aria-busy={busy} disabled={!text.trim()}>
        <Icon name="send" />
      </button>
    </form>
  );
}
