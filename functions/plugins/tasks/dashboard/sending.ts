import { tell, useDraft, useScope, useSubmission } from "bullpen-agency/dashboard";
import { type Attachment, useAttachments } from "./attachments.ts";
import { call, type Run } from "./client.ts";

/** These words alone do what the Stop button does, without waiting for a model to agree. */
const STOP_WORDS = /^\s*(please\W+)?(stop|cancel)(\W+(it|that|now|all|everything|please))*\W*$/i;

interface Message {
  message: string;
  files: Attachment[];
  scopeName: string | undefined;
  /** The chat had not been read yet, so it may turn out to have another scope. */
  isEarly: boolean;
}

export type Sending = ReturnType<typeof useSending>;

/** A chat's unsent message, and the ways to send and to stop. All of it outlives the page. */
export function useSending(
  conversation: string,
  scopeName: string | undefined,
  runs: readonly Run[] | undefined,
) {
  const scope = useScope();
  const [text = "", setText, textNow] = useDraft<string>(`message ${conversation}`);
  const attachments = useAttachments(conversation);
  const unfinished = runs?.filter((run) => !run.run_finished_at) ?? [];
  const stop = () => call("StopChat", { conversation_id: conversation });

  const submission = useSubmission(
    async (request_id, { message, files, scopeName, isEarly }: Message) => {
      if (STOP_WORDS.test(message)) await stop();
      const [latest] = isEarly ? (await call("GetChat", { conversation_id: conversation })).tasks : [];
      const more = {
        ...(scope.noun && { [scope.noun]: latest ? scope.of(latest) : scopeName }),
        ...(files.length > 0 && { files }),
      };
      const address = { conversation_id: conversation, request_id };
      const task = await call("Chat", { message, ...more, ...address, overtake: true, wait_seconds: 0 });
      if (!("repeated" in task) && unfinished.some(({ task_id }) => task_id === task.task_id))
        tell("That message is still being worked on, so it was not sent again.");
      // The text stays until the server has it, and what was typed meanwhile stays after that.
      if (textNow()?.startsWith(message)) setText(textNow()?.slice(message.length));
      attachments.clear(files);
    },
    { draft: `chat ${conversation}` },
  );
  const send = (message: string, files: Attachment[]) =>
    submission.run({ message, files, scopeName: scopeName ?? scope.name, isEarly: !runs });
  const canSend = text.trim() !== "" && attachments.uploading.length === 0;
  return {
    text,
    setText,
    attachments,
    submission,
    canSend,
    sendDraft: () => canSend && send(text, attachments.ready),
    /** Sends other words than the draft's, with its files. */
    sendText: (message: string) => send(message, attachments.ready),
    stop: unfinished.length > 0 ? stop : undefined,
  };
}
