import {
  Badge,
  Card,
  count,
  day,
  Empty,
  Icon,
  JobButton,
  Loaded,
  More,
  OutsideLink,
  pathTo,
  price,
  signedDollars,
  Time,
} from "bullpen-agency/dashboard";
import { useEffect, useRef } from "preact/hooks";
import { call, type Reply, usePages } from "./client.ts";

const SIDE_TONES: Record<string, string> = { buy: "good", sell: "bad" };

const SOURCES_SHOWN = 2;

interface ActivityProps {
  account: string | undefined;
  /** The day that the list starts from, going back. */
  until: string | undefined;
  onUntil(date: string | undefined): void;
}

export function Activity({ account, until, onUntil }: ActivityProps) {
  const entries = usePages(
    "ListTransactions",
    { account, until },
    { items: (reply) => reply.transactions, id: ({ id }) => id },
  );
  const anchor = useRef<HTMLDivElement>(null);
  const arrived = entries.data !== undefined;
  useEffect(() => void (until && arrived && anchor.current?.scrollIntoView()), [until, arrived]);
  const actions = (
    <>
      {until && (
        <button type="button" class="small" onClick={() => onUntil(undefined)}>
          Show the latest
        </button>
      )}
      <JobButton kind="small" job={() => downloadCsv(account)}>
        <Icon name="download" />
        Export CSV
      </JobButton>
    </>
  );
  return (
    <div ref={anchor} class="anchor">
      <Card title="Activity" about={until && `Up to ${day(until)}`} actions={actions}>
        <Loaded from={entries}>
          {(transactions) =>
            transactions.length ? (
              <ul class="rows">
                {transactions.map((entry) => (
                  <Entry key={entry.id} entry={entry} />
                ))}
              </ul>
            ) : (
              <Empty icon="runs" title="No trades yet">
                Each trade shows here with its rationale and the run that made it.
              </Empty>
            )
          }
        </Loaded>
        <More of={entries} />
      </Card>
    </div>
  );
}

function Entry({ entry }: { entry: Reply<"ListTransactions">["transactions"][number] }) {
  const what = [
    entry.quantity && count(entry.quantity),
    entry.symbol,
    entry.price && `at ${price(entry.price)}`,
  ];
  return (
    <li class="item entry">
      <div>
        <p class="row">
          <Badge value={entry.type} tone={SIDE_TONES[entry.type]} />
          <strong>{what.filter(Boolean).join(" ")}</strong>
        </p>
        <p class="verbatim">{entry.rationale ?? entry.note}</p>
        <p class="muted fine facts">
          <Time iso={entry.time} ofPrice />
          {entry.task_id && <a href={pathTo("runs", entry.task_id)}>View run</a>}
          {entry.sources?.slice(0, SOURCES_SHOWN).map(({ url, title }) => (
            <OutsideLink key={url} class="cited clipped" href={url}>
              {title || url}
            </OutsideLink>
          ))}
        </p>
      </div>
      <strong class="number">{Number(entry.cash_change) !== 0 && signedDollars(entry.cash_change)}</strong>
    </li>
  );
}

export async function downloadCsv(account: string | undefined): Promise<void> {
  const parts: string[] = [];
  let cursor: string | undefined;
  do {
    const page = await call("ExportTransactions", { account, cursor });
    parts.push(page.csv);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `${account}-transactions.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
