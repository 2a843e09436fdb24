// Which facts are too old to be given as "now" or as "the latest".
import type { Fact } from "./facts.ts";
import { daysBetween } from "./times.ts";

/** The last close before a long weekend is still the latest price. */
const MAX_CLOSED_DAYS = 4;

/** The same for all values of one thing that changes with time: a subject's price, or its periods of one length. */
function seriesOf(fact: Fact): string | undefined {
  const { subjects, measures, period } = fact.about();
  const kind = period ?? (fact.unit !== "percent" && measures.join() === "price" && "price");
  return kind && subjects.length > 0 ? `${[...new Set(subjects)]} ${kind}` : undefined;
}

const isInBrief = ({ source }: Fact) => source.from === "brief";

/** Gives a test of whether the evidence has a later value than a fact's. `today` is the brief's date, if any. */
export function outdatedAmong(facts: readonly Fact[], today = ""): (fact: Fact) => boolean {
  let latest:
    | Map<string | undefined, { date: string; isFromThisTask: boolean; isInBrief: boolean }>
    | undefined;
  let rows: Map<string | undefined, Fact[]> | undefined;
  const findLatest = () => {
    const dated = facts.filter((fact) => isInBrief(fact) || (fact.line === undefined && fact.about().date));
    return new Map(
      Map.groupBy(dated, seriesOf)
        .entries()
        .map(([series, all]) => [
          series,
          {
            date:
              all
                .map((fact) => fact.about().date ?? "")
                .sort()
                .at(-1) ?? "",
            isFromThisTask: all.some(({ source }) => !source.isEarlier),
            isInBrief: all.some(isInBrief),
          },
        ]),
    );
  };
  return (fact) => {
    const { date, period, isOutdated = false } = fact.about();
    if (fact.column && date) {
      rows ??= Map.groupBy(facts, ({ line }) => line);
      return rows.get(fact.line)?.some((other) => (other.about().date ?? "") > date) ?? false;
    }
    const series = seriesOf(fact);
    if (isOutdated || !series || isInBrief(fact)) return isOutdated;
    latest ??= findLatest();
    const last = latest.get(series);
    if (!last) return false;
    if (period) return (date ?? last.date) < last.date.slice(0, date?.length);
    // A page's price, or an earlier task's, gives way to one that this task was given.
    if (last.isFromThisTask && (fact.line !== undefined || fact.source.isEarlier)) return true;
    const isOld = date !== undefined && daysBetween(date, today) > MAX_CLOSED_DAYS;
    return (
      (date ?? last.date) < last.date ||
      (isOld && (last.isInBrief || fact.field?.endsWith("closes") === true))
    );
  };
}
