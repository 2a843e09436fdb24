// What OpenAI's models need that others do not. They are recognised by name, which a gateway keeps.
import type { ResolvedChoice } from "./choice.ts";

/** Such as 6.1 for `gpt-6.1-sol` or `openai/gpt-6.1-sol`, and 0 for any other maker's model. */
const generationOf = (name: string) => Number(/(?:^|\/)gpt-(\d(?:\.\d)?)(?:-|$)/.exec(name)?.[1] ?? 0);

/** These models do worse when their earlier messages come back without a `phase`. */
export const needsPhase = (name: string) => generationOf(name) >= 5.4;

/**
 * These models reuse a prompt's start only up to a marked point. The mark changes the request's shape,
 * which a service that merely speaks the protocol may not know, so only OpenAI itself gets it.
 */
export const needsCacheMark = (name: string, baseUrl: string) =>
  generationOf(name) >= 5.6 && new URL(baseUrl).hostname.endsWith(".openai.com");

export const CACHE_MARK = { prompt_cache_breakpoint: { mode: "explicit" } } as const;

/**
 * These models reason unless told not to. While they do, they refuse `temperature` and `top_p`, and over Chat
 * Completions they refuse tools too. This returns the request fields that turn reasoning off, if that is
 * needed and the operator's options do not set an effort.
 */
export function reasoningOffFields({ name, api, options }: ResolvedChoice): object | undefined {
  if (generationOf(name) < 5.6) return undefined;
  const reasoning = options.reasoning as { effort?: unknown } | undefined;
  if (options.reasoning_effort || reasoning?.effort) return undefined;
  if (api === "chat") return { reasoning_effort: "none" };
  const setsSampling = "temperature" in options || "top_p" in options;
  return setsSampling ? { reasoning: { ...reasoning, effort: "none" } } : undefined;
}
