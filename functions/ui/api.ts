/** A refusal or a failure, with a message that is fit to show. */
export class ApiError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** Tells the whole page of `changed` data, a `signed-out` session, a `job-failed` and a new `theme`. */
export const events = new EventTarget();

/** Addresses are relative to the page, which another app may serve under a path. */
export async function post<Result>(path: string, body: object = {}, signal?: AbortSignal): Promise<Result> {
  const reply = await fetch(`dashboard/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    signal,
  })
    .then((response) => response.json())
    .catch(() => {
      throw new ApiError(
        "offline",
        "The server is not answering. Check that it is running, and your connection.",
      );
    });
  // A failed task has an `error` too, but it is a reply like any other.
  if (reply.error && Object.keys(reply).length === 1)
    throw new ApiError(reply.error.code, reply.error.message);
  return reply;
}

export function call<Reply>(name: string, input: object, signal?: AbortSignal) {
  return post<Reply>(`api/${name}`, input, signal).catch((error: ApiError) => {
    if (error.code === "unauthorized") events.dispatchEvent(new Event("signed-out"));
    throw error;
  });
}

export const announceChange = () => events.dispatchEvent(new Event("changed"));

/** `crypto.randomUUID` is missing where the page is not served over HTTPS or from this machine. */
export const randomId = () =>
  crypto.getRandomValues(new BigUint64Array(2)).reduce((id, part) => id + part.toString(36), "");
