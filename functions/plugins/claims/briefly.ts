/** Remembers results until the running code returns to the event loop, so that no user's text outlives its check. */
export function rememberingBriefly<Result>(find: (text: string) => Result): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => {
    if (results.size === 0) queueMicrotask(() => results.clear());
    if (!results.has(text)) results.set(text, find(text));
    return results.get(text) as Result;
  };
}
