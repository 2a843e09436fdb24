// Pure changes to a task's work. They return new objects, because a transaction may run them twice.
import { withShortTexts } from "../core/text.ts";
import { USER } from "./chart.ts";
import type { Task, Work } from "./records.ts";
import type { RunningTask } from "./task-context.ts";
import { isSourceReceipt, type Receipt } from "./tool.ts";
import { type Allowance, addUsage, mapAllowance, NO_USAGE, type Usage, usedOf } from "./usage.ts";

const MAX_SOURCES = 100;
const MAX_HANDED_CLAIMS = 400;
const MAX_RECEIPTS_BYTES = 400_000;
const PROSE_LENGTHS = [300, 60];

const union = (own: string[], handed: string[]) =>
  [...new Set([...own, ...handed])].slice(-MAX_HANDED_CLAIMS);

/** What a sending agent passes on with its message. */
export type Inheritance = Pick<Work, "verified" | "hasReadOutsideText">;

export function startingWork(agent: string, inherited?: Inheritance): Work {
  return {
    agent,
    stepCount: 0,
    resultsLength: 0,
    transientSteps: [],
    progress: null,
    limitHit: null,
    usage: NO_USAGE,
    delegatedUsage: NO_USAGE,
    receipts: [],
    verified: inherited?.verified ?? [],
    unverified: [],
    hasReadOutsideText: inherited?.hasReadOutsideText ?? false,
    sentBackBy: [],
    failedAttempts: [],
    contextRoom: null,
    children: [],
  };
}

export function runningTask(task: Task, { hasReadOutsideText }: Work): RunningTask {
  const { id, message, conversation, keyId, scope, parentId, origin, authority, input = {} } = task;
  const speaksForUser = task.caller === USER && authority === null && !hasReadOutsideText;
  const facts = { id, message, conversation, keyId, scope, parentId, origin, input, authority };
  return { ...facts, hasReadOutsideText, speaksForUser };
}

export function withReceipts(work: Work, added: readonly Receipt[]): Work {
  if (added.length === 0) return work;
  const merged = new Map<string, Receipt>();
  for (const receipt of [...work.receipts, ...added])
    if (!wasRead(merged.get(receiptKey(receipt)))) merged.set(receiptKey(receipt), receipt);
  const all = [...merged.values()];
  const dropped = new Set(sourcesIn(all).slice(MAX_SOURCES));
  return { ...work, receipts: fitted(all.filter((one) => !dropped.has(one))) };
}

const wasRead = (one: Receipt | undefined) => !!one && isSourceReceipt(one) && one.data.read === true;

/** The pages that were read come before those that were only found. */
export const sourcesIn = (receipts: readonly Receipt[]) =>
  receipts.filter(isSourceReceipt).sort((one, other) => Number(wasRead(other)) - Number(wasRead(one)));

export const receiptKey = ({ kind, id }: Receipt) => `${kind} ${id}`;

/** Shortens the prose in receipts that would outgrow the task's record. No receipt is ever dropped. */
function fitted(receipts: Receipt[]): Receipt[] {
  let shortened = receipts;
  for (const maxLength of PROSE_LENGTHS) {
    if (Buffer.byteLength(JSON.stringify(shortened)) <= MAX_RECEIPTS_BYTES) break;
    shortened = shortened.map((receipt) => ({ ...receipt, data: withShortTexts(receipt.data, maxLength) }));
  }
  return shortened;
}

export function withChild(work: Work, child: Task, reserved: Allowance | null): Work {
  if (work.children.some(({ id }) => id === child.id)) return work;
  const added = {
    id: child.id,
    recipient: child.recipient,
    reserved,
    collected: null,
    hasRunningChildren: false,
  };
  return { ...work, children: [...work.children, added] };
}

export const isUnsettled = ({ collected, hasRunningChildren }: Work["children"][number]) =>
  !collected || hasRunningChildren;

/** Takes over a child's receipts and, if it ran on this task's allowance, its usage. */
export function withCollected(work: Work, child: Task): Work {
  const entry = work.children.find(({ id }) => id === child.id);
  if (!entry) return work;
  if (entry.collected) return entry.hasRunningChildren ? withReceipts(work, child.work.receipts) : work;
  return {
    ...withReceipts(work, child.work.receipts),
    delegatedUsage: entry.reserved
      ? addUsage(work.delegatedUsage, totalUsage(child.work))
      : work.delegatedUsage,
    verified: union(work.verified, child.work.verified),
    unverified: union(work.unverified, child.work.unverified),
    hasReadOutsideText: work.hasReadOutsideText || child.work.hasReadOutsideText,
    // The tree shares its limits, so there is no sense in delegating again to meet the same one.
    limitHit: work.limitHit ?? (entry.reserved && child.work.limitHit),
    children: work.children.map((other) =>
      other === entry
        ? {
            ...entry,
            reserved: null,
            collected: child.status,
            hasRunningChildren: child.work.children.some(isUnsettled),
          }
        : other,
    ),
  };
}

export function totalUsage(work: Work): Usage {
  return addUsage(work.usage, work.delegatedUsage);
}

/** What is left of an allowance after the task's own use, and what its children used or still hold. */
export function remaining(allowance: Allowance, work: Work): Allowance {
  const usage = totalUsage(work);
  return mapAllowance((meter) => {
    const reserved = work.children.reduce((sum, child) => sum + (child.reserved?.[meter] ?? 0), 0);
    return Math.max(0, allowance[meter] - usedOf(meter, usage) - reserved);
  });
}

/** Receipts as a model reads them: one list for each kind, such as `sources`. */
export function receiptLists(receipts: readonly Receipt[]): Record<string, unknown[]> {
  const lists: Record<string, unknown[]> = {};
  for (const { kind, data } of receipts) {
    lists[`${kind}s`] ??= [];
    lists[`${kind}s`]?.push(data);
  }
  return lists;
}

/** The receipts of what a task did, as text; undefined if it only read. */
export function effectsText(receipts: readonly Receipt[]): string | undefined {
  const effects = receipts.filter((one) => !isSourceReceipt(one));
  return effects.length ? JSON.stringify(receiptLists(effects)) : undefined;
}
