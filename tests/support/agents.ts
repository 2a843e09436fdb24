import { type Agent, defineAgent } from "../../functions/lib.ts";

/** An agent whose instructions let a script tell it from the others. */
export const agent = (name: string, more: Partial<Agent> = {}) =>
  defineAgent({ name, description: `${name}.`, instructions: `You are the ${name}.`, ...more });
