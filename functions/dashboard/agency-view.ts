import { type Agency, allOf } from "../actions/plugin.ts";
import type { Session } from "../ui/session-view.ts";

/** What the dashboard and the cards need to know of the agency. */
export function viewAgency(agency: Agency): Session["agency"] {
  const { chart, host, scope } = agency;
  const conditions = Object.entries(allOf(agency, "conditions"));
  return {
    name: agency.name,
    description: agency.description,
    entry: chart.entry.name,
    agents: chart.agents.map(({ name, description }) => ({ name, description })),
    recipients: host.reachable.map(({ name }) => name),
    instructions: host.instructions,
    scopeField: scope?.field,
    events: allOf(agency, "events"),
    conditions: Object.fromEntries(conditions.map(([name, { words }]) => [name, words])),
  };
}
