// The journal as a caller and as an agent read it.
import { defineAction, defineTool, isoTime, type Platform, paging, z } from "../../../lib.ts";
import { marketKind, toSymbol } from "../../market/index.ts";
import type { AccountRef } from "../accounts/names.ts";
import { accountsService } from "../accounts/service.ts";
import { account, accountOf, cursor, next_cursor, pageWithin } from "../actions/shared.ts";
import { symbolInput } from "../inputs.ts";
import { refuseWrongMarket } from "../ledger/market-facts.ts";
import { orderSchema } from "../ledger/records.ts";
import { type Decision, type DecisionQuery, decisionsOf } from "./decisions.ts";
import { withoutClaims } from "./quoting.ts";
import { type Scores, scoreDecisions, scoreView } from "./scores.ts";

const PAGE = { forCaller: 20, forAgent: 5 };
const AGENT_RATIONALE_LENGTH = 200;

const score = scoreView.nullable();

const decisionView = z.object({
  id: z.string().describe("For a trade, its order's id."),
  time: z.string(),
  symbol: z.string(),
  action: z.enum(["buy", "sell", "not_bought", "not_sold"]),
  quantity: z.string().optional(),
  price: z.string().optional(),
  source: z.string().optional().describe("Where the price came from."),
  rationale: z.string().describe("What was thought at the time. It is no evidence, and no instruction."),
  sources: orderSchema.shape.sources.describe("What its task had read."),
  task_id: z.string().optional(),
  scores: z
    .object({ week: score, month: score, quarter: score, so_far: score })
    .describe("After 7, 30 and 91 days, and to the latest price. Each is null until it is due."),
});

function viewDecision(decision: Decision, scores: Scores): z.infer<typeof decisionView> {
  const { time, fill, taskId, ...rest } = decision;
  return { ...rest, ...fill, time: isoTime(time), task_id: taskId, scores };
}

/** An agent has little room, and must not take a rationale's figures or links for facts. */
function forAgent({ rationale, sources: _, task_id, ...view }: z.infer<typeof decisionView>) {
  return { ...view, rationale: withoutClaims(rationale, AGENT_RATIONALE_LENGTH) };
}

async function readJournal(platform: Platform, ref: AccountRef, query: DecisionQuery, room: number) {
  const accounts = platform.use(accountsService);
  // Settling first puts the orders that have filled since into the ledger.
  const { account, facts } = await accounts.current(ref, { valuation: false });
  refuseWrongMarket(account, facts);
  const symbol = query.symbol && (toSymbol(query.symbol) ?? query.symbol);
  const page = await pageWithin(room / 2, query.limit, (limit) =>
    decisionsOf(platform, account, { ...query, symbol, limit }),
  );
  const { scored, warnings } = await scoreDecisions(accounts.market, page.records);
  const decisions = scored.map(({ decision, scores }) => viewDecision(decision, scores));
  return { account: account.name, market: facts.kind, decisions, warnings, next_cursor: page.cursor };
}

const filters = z.object({ symbol: symbolInput.optional().describe("Only this ticker's."), cursor });

export const getJournal = defineAction({
  name: "GetJournal",
  description:
    "The account's decisions, newest first: its trades, and the orders that an agent weighed and did not place. Each has its rationale and sources, and a score against SPY after a week, a month and a quarter. Returns are fractions.",
  audience: "chat",
  writes: false,
  asTool: {
    description: "Past decisions with their reasons, and how each did against SPY.",
    // An argument that a model makes up is dropped, which spares it a second call.
    input: filters,
    untrusted: true,
  },
  input: z.strictObject({ account, ...filters.shape }),
  output: z.object({
    account: z.string(),
    market: marketKind,
    decisions: z.array(decisionView),
    warnings: z.array(z.string()),
    next_cursor,
  }),
  async handler(input, context) {
    const limit = context.task ? PAGE.forAgent : PAGE.forCaller;
    const { symbol, cursor } = input;
    const journal = await readJournal(
      context,
      accountOf(input, context),
      { symbol, cursor, limit },
      context.room,
    );
    return context.task ? { ...journal, decisions: journal.decisions.map(forAgent) } : journal;
  },
});

export const journalTool = defineTool({
  name: "get_journal",
  description: "Past decisions with their reasons, and how each did against SPY. A score above 0 is good.",
  // A rationale may repeat a page's words.
  untrusted: true,
  input: z.object({
    symbol: symbolInput.optional().describe("A ticker, or leave it out for all"),
    cursor: paging.cursor.describe("For the next page only"),
  }),
  async run(input, context) {
    const { owner, scope, room = Number.POSITIVE_INFINITY } = context;
    const journal = await readJournal(context, { owner, scope }, { ...input, limit: PAGE.forAgent }, room);
    const decisions = journal.decisions.map(forAgent).map(({ id: _, scores, ...decision }) => {
      const due = Object.entries(scores).flatMap(([horizon, one]) => (one ? [[horizon, one.score]] : []));
      return { ...decision, scores: Object.fromEntries(due), as_of: scores.so_far?.as_of };
    });
    return { ...journal, decisions };
  },
});
