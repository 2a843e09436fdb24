import { Icon, JobButton, Notice, Problem } from "bullpen-agency/dashboard";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Sending } from "./sending.ts";

export function Composer({ sending, prompt }: { sending: Sending; prompt: string }) {
  const { text, setText, attachments, submission, stop } = sending;
  const box = useRef<HTMLTextAreaElement>(null);
  const chooser = useRef<HTMLInputElement>(null);
  // On a touch screen the focus would bring up a keyboard, and Enter there is for a new line.
  const hasKeyboard = matchMedia("(pointer: fine)").matches;
  const focus = () => void (hasKeyboard && box.current?.focus());
  useLayoutEffect(focus, []);

  function submit(event: Event) {
    event.preventDefault();
    sending.sendDraft();
    focus();
  }
  function attach(event: Event, files: FileList | null | undefined) {
    if (!files?.length) return;
    event.preventDefault();
    submission.dismiss();
    attachments.add(files);
    focus();
  }
  return (
    <div class="column">
      <Refusals sending={sending} />
      <form
        class="composer"
        onSubmit={submit}
        onDrop={(event) => attach(event, event.dataTransfer?.files)}
        onDragOver={(event) => event.dataTransfer?.types.includes("Files") && event.preventDefault()}
      >
        <Attached sending={sending} />
        <div class="row">
          <button
            type="button"
            class="quiet"
            aria-label="Attach files"
            title="Attach PDF, CSV, HTML or text files"
            onClick={() => chooser.current?.click()}
          >
            <Icon name="clip" />
          </button>
          <input
            ref={chooser}
            type="file"
            multiple
            hidden
            value=""
            onChange={(event) => attach(event, event.currentTarget.files)}
          />
          <textarea
            ref={box}
            rows={1}
            value={text}
            aria-label="Message"
            placeholder={prompt}
            onInput={(event) => setText(event.currentTarget.value)}
            onKeyDown={(event) => {
              if (hasKeyboard && event.key === "Enter" && !event.shiftKey && !event.isComposing)
                submit(event);
            }}
          />
          {stop && (
            <JobButton kind="stop" job={() => stop().then(focus)}>
              <Icon name="stop" />
              Stop
            </JobButton>
          )}
          <button
            type="submit"
            class="primary"
            aria-label="Send"
            aria-busy={submission.busy}
            disabled={!sending.canSend}
          >
            <Icon name="send" />
          </button>
        </div>
      </form>
    </div>
  );
}

function Refusals({ sending: { attachments, submission } }: { sending: Sending }) {
  // A file's name must not be reworded as a field's would be.
  const ofFile = /^files: (.*)/s.exec(submission.error?.message ?? "")?.[1];
  return (
    <>
      {attachments.refusals.length > 0 && (
        <Notice tone="bad">
          {attachments.refusals.map((refusal) => (
            <p key={refusal}>{refusal}</p>
          ))}
        </Notice>
      )}
      {ofFile ? <Notice tone="bad">Nothing was sent. {ofFile}</Notice> : <Problem error={submission.error} />}
      {submission.unanswered && (
        <Notice tone="warn">
          It is not known whether your message arrived. You can send it again, and it will be done only once.
        </Notice>
      )}
    </>
  );
}

function Attached({ sending: { attachments, submission } }: { sending: Sending }) {
  const { ready, uploading } = attachments;
  if (ready.length + uploading.length === 0) return null;
  function remove(name: string) {
    attachments.remove(name);
    submission.dismiss();
  }
  return (
    <ul class="files" aria-label="Files to send">
      {ready.map(({ name }) => (
        <li key={name}>
          <Icon name="clip" />
          <span class="clipped">{name}</span>
          <button type="button" class="quiet" aria-label={`Remove ${name}`} onClick={() => remove(name)}>
            <Icon name="close" />
          </button>
        </li>
      ))}
      {uploading.map((name) => (
        <li key={name}>
          <span class="spinner" role="status" aria-label="Uploading" />
          <span class="clipped">{name}</span>
        </li>
      ))}
    </ul>
  );
}
