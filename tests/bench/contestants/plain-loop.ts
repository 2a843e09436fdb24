// The least that the job can cost: a loop on the `openai` client that stores nothing and cannot resume.
import { OpenAI } from "openai";
import type { ResponseInputItem } from "openai/resources/responses/responses";
import { z } from "zod";
import {
  BUY,
  type ConstantTool,
  type Contestant,
  MESSAGE,
  MODEL,
  QUOTE,
  RESEARCH_TOOLS,
  RESEARCHER,
  type Setting,
  TRADER,
} from "../job.ts";

type Step = <Result>(name: string, work: () => Promise<Result>) => Promise<Result>;
type Tool = Omit<ConstantTool, "result"> & { run(input: any): Promise<string> };

/** The job, with each model call and each tool call passed through `step`. */
export function jobInSteps({ modelUrl, fetch }: Setting, step: Step): () => Promise<string> {
  const client = new OpenAI({ baseURL: modelUrl, apiKey: "bench", fetch });
  const constant = ({ result, ...tool }: ConstantTool): Tool => ({
    ...tool,
    run: () => step(tool.name, async () => result),
  });

  function agent(instructions: string, own: Tool[]) {
    const tools = own.map(({ name, description, input }) => {
      return {
        type: "function" as const,
        name,
        description,
        parameters: z.toJSONSchema(input),
        strict: false,
      };
    });
    return async (message: string) => {
      const input: ResponseInputItem[] = [{ role: "user", content: message }];
      for (;;) {
        const request = { model: MODEL, store: false, instructions, tools, input };
        const output = await step("model", async () => (await client.responses.create(request)).output);
        const calls = output.filter((item) => item.type === "function_call");
        if (!calls.length) return (output as any)[0].content[0].text as string;
        const results = calls.map(async ({ name, call_id, arguments: given }) => {
          const tool = own.find((known) => known.name === name)!;
          const output = await tool.run(tool.input.parse(JSON.parse(given)));
          return { type: "function_call_output" as const, call_id, output };
        });
        input.push(...calls, ...(await Promise.all(results)));
      }
    };
  }

  const research = agent(RESEARCHER.instructions, RESEARCH_TOOLS.map(constant));
  const researcher: Tool = { ...RESEARCHER, name: "researcher", run: ({ message }) => research(message) };
  const trade = agent(TRADER.instructions, [researcher, constant(QUOTE), constant(BUY)]);
  return () => trade(MESSAGE);
}

export default (async (setting) => jobInSteps(setting, (_, work) => work())) satisfies Contestant;
