// Requests whose input grows with the world's scale, and tasks in which an agent uses one feature.
import { randomInt, randomUUID } from "node:crypto";
import type { ScriptedCall } from "../../../functions/demo/model-stand-in.ts";
import { PART_BYTES } from "../../../functions/plugins/files/storage.ts";
import type { Case } from "./action-cases.ts";
import { csv, pdf, prose, targets, ticker, words } from "./samples.ts";
import { dictated } from "./script.ts";
import type { World } from "./world.ts";

const task = (recipient: string, message: string) => ({
  recipient,
  message,
  account: "Agent",
  conversation_id: randomUUID(),
  wait_seconds: 40,
});
const using = (recipient: string, ...call: ScriptedCall) => task(recipient, dictated([call]));

export const backtest = ({ scale }: World) => ({
  targets: targets(scale.targets),
  from: `${2024 - scale.years}-0${randomInt(1, 10)}-15`,
  to: "2024-12-31",
  rebalance: "monthly",
});
export const rebalance = ({ scale }: World) => ({
  targets: targets(scale.targets),
  rationale: "A test.",
  account: "Plans",
});
export const newCompany = ({ companies }: World) => ({ symbol: companies.pop() });
export const knowledgeSearch = () => using("Clerk", "search_knowledge", { query: words(5) });
export const refund = () => using("Clerk", "refund", { dollars: randomInt(1, 500) });

export function report({ scale }: World, areBacked: boolean) {
  const length = Math.min(scale.targets, 16);
  const calls = Array.from(
    { length },
    (_, index): ScriptedCall => ["get_price_history", { symbol: ticker(index) }],
  );
  return task("Researcher", dictated(calls, { count: scale.claims, areBacked }));
}

async function withFile({ rest }: World, name: string, content: string | Buffer) {
  const [bytes, parts] = [Buffer.from(content), [] as string[]];
  for (let start = 0; start < bytes.length; start += PART_BYTES) {
    const base64 = bytes.toString("base64", start, start + PART_BYTES);
    parts.push((await rest("UploadFilePart", { base64 })).part);
  }
  return { ...using("Trader", "read_file", { name, query: words(5) }), files: [{ name, parts }] };
}

export const FEATURE_CASES: Record<string, Case> = {
  "GetCompany, a first time": newCompany,
  async "GetCompany, again"({ rest, companies: [symbol] }) {
    await rest("GetCompany", { symbol });
    return { symbol };
  },
  ScreenStocks: ({ scale }) => ({ list: "gainers", count: scale.targets }),
  "Rebalance, a preview": (world) => ({ ...rebalance(world), preview: true }),
  Rebalance: rebalance,
  Backtest: backtest,
  "Backtest, with a rule": (world) => ({ ...backtest(world), rule: `${randomInt(50, 250)}-day average` }),
  GetRisk: ({ scale }) => ({ days: Math.min(1830, scale.years * 365) }),
  ListApprovals: () => ({}),
  async Decide({ rest }) {
    const { approvals } = await rest("SendMessage", refund());
    return { approval_id: approvals[0].approval_id, approve: true };
  },
  UploadFilePart: ({ scale }) => ({ base64: btoa(prose(scale.pages * 4).slice(0, PART_BYTES)) }),
  "SendMessage, with a text file": (world) => withFile(world, "notes.txt", prose(world.scale.pages * 6)),
  "SendMessage, with a CSV file": (world) => withFile(world, "costs.csv", csv(world.scale.pages * 100)),
  "SendMessage, with a PDF": (world) => withFile(world, "report.pdf", pdf(world.scale.pages)),
  "SendMessage, searching knowledge": knowledgeSearch,
  "SendMessage, until it needs approval": refund,
  "SendMessage, recalling notes": () => using("Researcher", "recall_notes", { query: words(3) }),
  "SendMessage, saving a note": () => using("Researcher", "save_note", { subject: words(2), text: prose(1) }),
  "SendMessage, with backed figures": (world) => report(world, true),
  "SendMessage, with made-up figures": (world) => report(world, false),
};
