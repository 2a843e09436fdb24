import { Badge, Notice, pathTo, ScopeTag, Time } from "bullpen-agency/dashboard";
import type { ComponentChildren } from "preact";

interface CardHeadingProps {
  title: string;
  of: { account: string; market: string; warnings: readonly string[] };
  repliedAt: number | undefined;
  children?: ComponentChildren;
}

/** Opens an account's card in a chat host: whose figures these are, from when, and why to doubt them. */
export function CardHeading({ title, of, repliedAt, children }: CardHeadingProps) {
  return (
    <>
      <header class="heading">
        <div>
          <div class="row">
            <h1>{title}</h1>
            <ScopeTag of={of} />
            {of.market !== "live" && <Badge value="not live prices" tone="warn" />}
            {children}
          </div>
          <p class="muted fine">
            Paper account{repliedAt && [", as of ", <Time iso={new Date(repliedAt).toISOString()} />]}
          </p>
        </div>
        <a href={pathTo("portfolio")}>Open in the dashboard</a>
      </header>
      {of.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
    </>
  );
}
