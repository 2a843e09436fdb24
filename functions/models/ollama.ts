import { z } from "zod";
import { BullpenError } from "../core/errors.ts";
import type { ModelEndpoint } from "./endpoint.ts";

export const OLLAMA_FINGERPRINT = "fp_ollama";
/** Few enough to err towards "too long", which also leaves the model room to answer. */
const CHARACTERS_PER_TOKEN = 3;

const loadedModels = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.number() })),
});

/**
 * Ollama drops the start of a conversation that is too long, the user's message included, and answers as
 * if it had read it all. It does tell the context of a model that is loaded, so this runs after a reply.
 */
export async function refuseIfCut(
  endpoint: ModelEndpoint,
  model: string,
  request: object,
  signal: AbortSignal,
) {
  const address = new URL("../api/ps", `${endpoint.baseUrl}/`).href;
  const listed = await endpoint.call((client) => client.get(address, { signal })).catch(() => undefined);
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  const loaded = loadedModels
    .safeParse(listed)
    .data?.models.find(({ name }) => names.includes(name.toLowerCase()));
  if (!loaded || JSON.stringify(request).length <= loaded.context_length * CHARACTERS_PER_TOKEN) return;
  throw new BullpenError(
    "model_context_full",
    `The task does not fit in the ${loaded.context_length} tokens that Ollama gives ${model}. ` +
      "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH.",
  );
}
