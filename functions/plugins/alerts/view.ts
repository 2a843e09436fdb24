import { type Agency, isoTime, type Reader, scopeName, z } from "../../lib.ts";
import { priceText } from "../market/index.ts";
import { type Alert, levelsOf, roundLevel } from "./records.ts";

const commonFields = z.object({
  alert_id: z.string(),
  symbol: z.string(),
  status: z.enum(["waiting", "fired"]),
  when: z.string().describe("The condition in words."),
  above: z.string().optional().describe("It fires at or above this price, in today's shares."),
  below: z.string().optional().describe("It fires at or below this price, in today's shares."),
  change_percent: z.number().optional(),
  price: z.string().describe("The price that fired it. While it waits, the price when it was set."),
  as_of: z.string(),
  source: z.string(),
  recipient: z.string().optional().describe("The agent who gets the message as a task."),
  message: z.string().optional(),
  created_at: z.string(),
  fired_at: z.string().nullable(),
  task_id: z.string().optional().describe("GetResponse gives its answer."),
  problem: z.string().optional().describe("Why it did not, or will not, do what was asked. Tell the user."),
});

export function alertView({ scope, authority }: Agency): typeof commonFields {
  const allow = z.record(z.string(), z.unknown()).optional().describe("What its task may do.");
  return commonFields.extend({
    ...(scope && { [scope.field]: z.string().optional() }),
    ...(authority && { allow }),
  } as object);
}

/** The fields that need no agency. */
export function summaryOf(alert: Alert): z.infer<typeof commonFields> {
  const { id, symbol, start, fired, errand, percent, splitFactor } = alert;
  const { above, below } = levelsOf(alert);
  const { price, asOf, source } = fired ?? { ...start, price: roundLevel(start.price / splitFactor) };
  return {
    alert_id: id,
    symbol,
    status: fired ? "fired" : "waiting",
    when: conditionOf(alert),
    above: above ? priceText(above) : undefined,
    below: below ? priceText(below) : undefined,
    change_percent: percent && (above ? percent : -percent),
    price: priceText(price),
    as_of: isoTime(asOf),
    source,
    recipient: errand?.recipient,
    message: errand?.message ?? alert.note,
    created_at: isoTime(alert.createdAt),
    fired_at: fired ? isoTime(fired.at) : null,
    task_id: alert.taskId,
    problem: alert.miss?.reason,
  };
}

export async function viewAlert(
  agency: Agency,
  alert: Alert,
  reader: Reader,
): Promise<z.infer<typeof commonFields>> {
  const [{ scope }, { errand, owner }] = [agency, alert];
  const name = await scopeName(agency, { owner, scope: errand?.scope ?? null }, reader);
  const ofTask = { allow: errand?.allow, ...(scope && { [scope.field]: name ?? undefined }) };
  return { ...summaryOf(alert), ...ofTask };
}

/** Such as "KO at or below $60.00", or "KO down 5% from $70.00". */
export function conditionOf(alert: Alert): string {
  const { symbol, percent, start, splitFactor } = alert;
  const { above, below } = levelsOf(alert);
  if (!percent) return `${symbol} at or ${above ? "above" : "below"} $${priceText(above ?? below ?? 0)}`;
  const direction = [above && "up", below && "down"].filter(Boolean).join(" or ");
  return `${symbol} ${direction} ${percent}% from $${priceText(roundLevel(start.price / splitFactor))}`;
}
