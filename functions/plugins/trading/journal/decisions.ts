// An account's decisions, newest first. Trades are read from the ledger, and a pass's reason from its task.
import {
  BullpenError,
  firstWords,
  type Page,
  type Platform,
  type Reader,
  taskRecords,
} from "../../../lib.ts";
import { marketService } from "../../market/index.ts";
import { sourcesOf } from "../agents/receipts.ts";
import { type Account, type Entry, ledgerRecords, type Motive } from "../ledger/records.ts";
import { type Pass, passRecords } from "./records.ts";

const MAX_REASON_LENGTH = 2000;
/** In a cursor, it marks a list that has been read to its end. No cursor of the store's has this character. */
const ENDED = "~";

export interface Decision extends Motive {
  id: string;
  time: number;
  symbol: string;
  action: "buy" | "sell" | "not_bought" | "not_sold";
  /** A pass has none. */
  fill?: { quantity: string; price: string; source: string | undefined };
}

export interface DecisionQuery {
  symbol?: string | undefined;
  limit: number;
  cursor?: string | undefined;
}

export function tradesOf({ store }: Platform, account: Account, { symbol, ...page }: DecisionQuery) {
  const query = { ...page, from: account.start.sequence + 1, descending: true };
  return symbol
    ? store.query(ledgerRecords, "symbolTrades", { ...query, prefix: [account.id, symbol] })
    : store.query(ledgerRecords, "trades", { ...query, prefix: [account.id] });
}

export function passesOf({ store, use }: Platform, account: Account, { symbol, ...page }: DecisionQuery) {
  const market = use(marketService);
  const journal = [account.id, account.start.sequence, market.kind];
  const query = { ...page, to: market.now(), descending: true };
  return symbol
    ? store.query(passRecords, "symbol", { ...query, prefix: [...journal, symbol] })
    : store.query(passRecords, "owner", { ...query, prefix: [account.owner, ...journal] });
}

export async function toDecision(reader: Reader, record: Entry | Pass): Promise<Decision> {
  if ("type" in record) {
    const {
      id,
      orderId = id,
      time,
      type,
      shares,
      price = "",
      source,
      rationale = "",
      taskId,
      sources,
    } = record;
    const fill = { quantity: shares?.quantity.replace("-", "") ?? "", price, source };
    const action = type === "buy" ? "buy" : "sell";
    return { id: orderId, time, symbol: shares?.symbol ?? "", action, fill, rationale, taskId, sources };
  }
  const { id, time, symbol, side, taskId } = record;
  const task = await reader.get(taskRecords, taskId);
  const rationale = firstWords(task?.response ?? "", MAX_REASON_LENGTH);
  const action = side === "buy" ? "not_bought" : "not_sold";
  return { id, time, symbol, action, rationale, taskId, sources: sourcesOf(task?.work.receipts ?? []) };
}

/** Merges the trades and the passes. Its cursor holds one for each of the two lists. */
export async function decisionsOf(
  platform: Platform,
  account: Account,
  query: DecisionQuery,
): Promise<Page<Decision>> {
  const cursors = query.cursor?.split(".") ?? ["", ""];
  if (cursors.length !== 2)
    throw new BullpenError("invalid_request", "cursor: use the next_cursor of an earlier reply, unchanged.");
  const read = async (list: number, limit: number): Promise<Page<Entry | Pass>> => {
    const cursor = cursors[list] || undefined;
    if (cursor === ENDED) return { records: [], cursor: undefined };
    return (list === 0 ? tradesOf : passesOf)(platform, account, { ...query, limit, cursor });
  };
  const pages = await Promise.all([read(0, query.limit), read(1, query.limit)]);
  const [trades, passes] = [[...pages[0].records], [...pages[1].records]];
  const taken: (Entry | Pass)[] = [];
  while (taken.length < query.limit && trades.length + passes.length > 0)
    taken.push(...((trades[0]?.time ?? -1) >= (passes[0]?.time ?? -1) ? trades : passes).splice(0, 1));

  // The store gives a cursor only for the end of a page, so a list that was used in part is read again that far.
  const next = pages.map(async (page, list) => {
    const used = page.records.filter((record) => taken.includes(record)).length;
    if (used === page.records.length) return page.cursor ?? ENDED;
    return used === 0 ? cursors[list] : ((await read(list, used)).cursor ?? ENDED);
  });
  const cursor = (await Promise.all(next)).join(".");
  return {
    records: await Promise.all(taken.map((record) => toDecision(platform.store, record))),
    cursor: cursor === `${ENDED}.${ENDED}` ? undefined : cursor,
  };
}
