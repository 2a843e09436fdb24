// Writing through actions, so that nothing is done twice and no outcome is lost.
import { useEffect } from "preact/hooks";
import { ApiError, isUnanswered, randomId } from "./api.ts";
import { announceChange } from "./data.ts";
import { useDraft } from "./drafts.ts";

/** A request that never arrived takes effect when it is repeated, so an older one waits for its owner's word. */
const REPEAT_WITHIN_MS = 120_000;

const ALREADY_DONE =
  "Your earlier request did arrive, so this different one was not carried out. Send it again if you want both.";

export interface Submission<Args extends unknown[], Result = unknown> {
  /** Resolves to whether it worked. */
  run(...args: Args): Promise<boolean>;
  busy: boolean;
  error: Error | undefined;
  /** What the job gave, if it worked. */
  done: { result: Result } | undefined;
  /** A request was sent, and it is not known what came of it. */
  unanswered: boolean;
  /** Clears the error or the result. An unanswered request keeps its id, but is not repeated unasked. */
  dismiss(): void;
}

interface Sent<Args> {
  requestId: string;
  at: number;
  /** Left out if the request was turned away unread. */
  args?: Args;
}

/**
 * Runs a job at the user's word, one at a time. The job gets a `request_id` that stays the same for as long as
 * the outcome is unknown. With a `draft` name, that id and the arguments, which must be JSON, outlive the page,
 * and a job that a reload cut short runs again to learn its outcome.
 */
export function useSubmission<Args extends unknown[], Result>(
  job: (requestId: string, ...args: Args) => Promise<Result>,
  { changes = true, draft }: { changes?: boolean; draft?: string | undefined } = {},
): Submission<Args, Result> {
  const [sent, setSent, sentNow] = useDraft<Sent<Args>>(draft && `sent ${draft}`);
  const [state, setState, stateNow] = useDraft<{ busy?: true; error?: Error; done?: { result: Result } }>(
    draft && `state ${draft}`,
    { stored: false },
  );

  async function attempt(args: Args, at: number): Promise<boolean> {
    if (stateNow()?.busy) return false;
    const requestId = sentNow()?.requestId ?? randomId();
    setSent({ requestId, at, args });
    setState({ busy: true });
    try {
      const result = await job(requestId, ...args);
      setSent(undefined);
      setState({ done: { result } });
      return true;
    } catch (thrown) {
      const error = thrown as ApiError;
      // A limit on requests says nothing of what came of an earlier try.
      if (error.code === "rate_limited") setSent({ requestId, at });
      else if (!isUnanswered(error)) setSent(undefined);
      const isOtherContent = error.code === "conflict" && error.message.startsWith("request_id");
      setState({ error: isOtherContent ? new ApiError("conflict", ALREADY_DONE) : error });
      return false;
    } finally {
      if (changes) announceChange();
    }
  }

  useEffect(() => {
    const earlier = sentNow();
    if (earlier?.args && Date.now() - earlier.at < REPEAT_WITHIN_MS) attempt(earlier.args, earlier.at);
  }, [draft]);

  return {
    run: (...args) => attempt(args, Date.now()),
    busy: state?.busy ?? false,
    error: state?.error,
    done: state?.done,
    unanswered: !state?.busy && sent?.args !== undefined,
    dismiss() {
      if (stateNow()?.busy) return;
      setState(undefined);
      const earlier = sentNow();
      if (earlier) setSent({ ...earlier, at: 0 });
    },
  };
}
