// Puts a deadline on calls to Firestore, and turns their failures into the store's `unavailable` error.
import type { Firestore } from "@google-cloud/firestore";
import { BullpenError } from "../core/errors.ts";

/** Without a deadline, the client library goes on trying for minutes, long after any caller has given up. */
export const ANSWER_WITHIN_MS = 10_000;

const GRPC_INVALID_ARGUMENT = 3;
const GRPC_NOT_FOUND = 5;
const GRPC_ALREADY_EXISTS = 6;
export const GRPC_FAILED_PRECONDITION = 9;
const GRPC_ABORTED = 10;
/** By gRPC status. Google's own messages name the project and its documents, so they stay in the cause. */
const REASONS: Readonly<Record<number, string>> = {
  [GRPC_NOT_FOUND]: "the project has no Firestore database",
  7: "this service account may not use Firestore, or its API is not enabled",
  8: "Firestore's quota is used up",
  [GRPC_FAILED_PRECONDITION]: "Firestore lacks an index, or is still building it",
  [GRPC_ABORTED]: "too many changes to the same record came at once",
  16: "Firestore refused the credentials",
};

export class FirestoreFailure extends BullpenError {
  constructor(cause: unknown) {
    const reason = REASONS[statusOf(cause)] ?? "Firestore does not answer";
    super("unavailable", `The store is unavailable: ${reason}.`, { retryAfterSeconds: 5, cause });
  }

  /** The transaction lost to another and has certainly not committed, so it is safe to run again. */
  get lostRace(): boolean {
    const status = statusOf(this.cause);
    return (
      status === GRPC_ABORTED ||
      (status === GRPC_INVALID_ARGUMENT && /transaction has expired/i.test(String(this.cause)))
    );
  }
}

const statusOf = (error: unknown) => Number((error as { code?: unknown } | undefined)?.code);

/** A write named a version of its document, and that has since been deleted, created or written again. */
export const changedMeanwhile = (error: unknown) =>
  [GRPC_NOT_FOUND, GRPC_ALREADY_EXISTS, GRPC_FAILED_PRECONDITION].includes(statusOf(error));

const unsettledCalls = new Map<Promise<unknown>, Firestore>();
const closed = new WeakSet<Firestore>();

/**
 * The library answers a read on a terminated client with a rejection that nobody can catch, which ends the process.
 * Its own retries do so too. So new calls are refused first, and the client is terminated once the others have settled.
 */
export async function closeFirestore(db: Firestore): Promise<void> {
  closed.add(db);
  await Promise.allSettled([...unsettledCalls.keys()].filter((call) => unsettledCalls.get(call) === db));
  await db.terminate();
}

/** Rejects with a `FirestoreFailure` if the call fails or takes too long. The signal aborts at the deadline. */
export async function callFirestore<Result>(
  db: Firestore,
  call: (late: AbortSignal) => Promise<Result>,
): Promise<Result> {
  if (closed.has(db)) throw new FirestoreFailure(new Error("The store is closed."));
  const late = new AbortController();
  const { promise: silence, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(() => {
    late.abort();
    reject(new Error(`No answer within ${ANSWER_WITHIN_MS} ms.`));
  }, ANSWER_WITHIN_MS);
  try {
    const answer: Promise<Result> = call(late.signal).finally(() => unsettledCalls.delete(answer));
    unsettledCalls.set(answer, db);
    return await Promise.race([answer, silence]);
  } catch (error) {
    throw error instanceof FirestoreFailure ? error : new FirestoreFailure(error);
  } finally {
    clearTimeout(timer);
  }
}
