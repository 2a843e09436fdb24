import { Agent, Card, cost, count } from "bullpen-agency/dashboard";
import type { TracedTask } from "./client.ts";

type Usage = TracedTask["usage"];

/** A share of a task's own usage. `sign` takes it from the agent in place of adding it. */
type Share = { agent: string; usage: Usage; sign: 1 | -1 };

/** A task's usage goes to its last agent, but for the model calls of those that had it before a handoff. */
function sharesOf({ steps, recipient, own_usage }: TracedTask): Share[] {
  const last = steps.at(-1)?.agent ?? recipient;
  const earlier = steps.filter(({ agent }) => agent !== last);
  return [
    ...earlier.map(({ agent, usage }): Share => ({ agent, usage, sign: 1 })),
    ...earlier.map(({ usage }): Share => ({ agent: last, usage, sign: -1 })),
    { agent: last, usage: own_usage, sign: 1 },
  ];
}

/** What each agent itself used, so the rows add up to the run's total. */
export function AgentCosts({ tasks }: { tasks: readonly TracedTask[] }) {
  // A trace also holds the tasks of other runs that this one only collected. Parents come first in it.
  const own = new Map<string | null, TracedTask>();
  for (const task of tasks) if (own.size === 0 || own.has(task.parent_id)) own.set(task.task_id, task);
  const agents = [...Map.groupBy([...own.values()].flatMap(sharesOf), ({ agent }) => agent)];
  if (agents.length < 2) return null;
  return (
    <Card title="Cost by agent" about="Each agent’s own, without the agents that it asked.">
      <table>
        <thead>
          <tr>
            <th scope="col">Agent</th>
            {["Model calls", "Tokens", "Cost"].map((title) => (
              <th key={title} scope="col" class="number">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {agents.map(([agent, shares]) => {
            const sum = (name: keyof Usage) =>
              shares.reduce((total, { usage, sign }) => total + sign * Number(usage[name]), 0);
            return (
              <tr key={agent}>
                <th scope="row">
                  <Agent name={agent} />
                </th>
                <td class="number">{count(sum("model_calls"))}</td>
                <td class="number">{count(sum("input_tokens") + sum("output_tokens"))}</td>
                <td class="number">
                  {cost({ dollars: sum("dollars").toFixed(6), unpriced_calls: sum("unpriced_calls") })}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </Card>
  );
}
