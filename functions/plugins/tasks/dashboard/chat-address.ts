// Which chat is open. The address says so, and a chat and the dashboard's scope are kept in agreement.
import { goTo, type Loading, randomId, useDraft, useRoute, useScope } from "bullpen-agency/dashboard";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Chat, Run } from "./client.ts";

/** Chats that began here are named so. A visit to a script's or a schedule's never takes their place. */
const OWN_PREFIX = "dashboard";

const newConversation = () => `${OWN_PREFIX}-${randomId()}`;

export const startNewChat = (replace: boolean) =>
  goTo("chat", { conversation: newConversation() }, { replace });

/** The user's own chat that this tab last had open in a scope. */
const useLastOpen = (scopeName: string | undefined) => useDraft<string>(`last chat ${scopeName}`);

/** Completes an address that names no chat: with the one last open, or else the latest, or else a new one. */
export function useUsualChat(conversation: string | undefined, { data, error }: Loading<Chat[]>): void {
  const scope = useScope();
  const [lastOpen] = useLastOpen(scope.name);
  useLayoutEffect(() => {
    if (conversation || !(lastOpen || data || error)) return;
    const latest = data?.find(
      (chat) => chat.conversation_id.startsWith(OWN_PREFIX) && scope.of(chat) === scope.name,
    );
    goTo(
      "chat",
      { conversation: lastOpen ?? latest?.conversation_id ?? newConversation() },
      { replace: true },
    );
  });
}

/**
 * Gives the scope that the chat's messages go to, which is that of its latest one. Opening a chat switches the
 * dashboard to that scope, and choosing another scope leaves the chat.
 */
export function useChatOfScope(conversation: string, runs: readonly Run[] | undefined): string | undefined {
  const scope = useScope();
  const { params } = useRoute();
  const own = (runs?.[0] && scope.of(runs[0])) ?? scope.name;
  const [, setLastOpen] = useLastOpen(scope.name);
  /** The dashboard's scope at the time when it first agreed with the chat's. */
  const agreedOn = useRef<{ name: string | undefined }>(undefined);
  useLayoutEffect(() => {
    // A link to another scope's chat changes the scope a moment before this chat is gone.
    if (!runs || params.conversation !== conversation) return;
    if (agreedOn.current && agreedOn.current.name !== scope.name) {
      if (runs.length === 0) startNewChat(true);
      else goTo("chat", {}, { replace: true });
    } else if (own === scope.name) {
      agreedOn.current = { name: own };
      if (conversation.startsWith(OWN_PREFIX)) setLastOpen(conversation);
    } else if (scope.noun && own && scope.all?.includes(own)) {
      agreedOn.current = undefined;
      goTo("chat", { conversation, [scope.noun]: own }, { replace: true });
    }
  }, [runs === undefined, own, scope.name]);
  return runs && own;
}
