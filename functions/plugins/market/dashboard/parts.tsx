// What the pages about symbols share.
import { goTo, Icon, pathTo, useParts, useRoute } from "bullpen-agency/dashboard";
import { useLayoutEffect, useRef } from "preact/hooks";
import "./parts.css";

/** An amount in four digits, such as $391.0B. */
export function inBrief(amount: number, currency = "USD"): string {
  // A filing's unit need not be a currency that the browser knows.
  const unit = currency === "USD" ? ({ style: "currency", currency } as const) : {};
  const digits = { minimumSignificantDigits: 4, maximumSignificantDigits: 4 };
  return amount.toLocaleString("en-US", { notation: "compact", ...unit, ...digits }).replace("-", "−");
}

/** Puts a ticker into the address, as the parameter `symbol`. */
export function SymbolSearch({ label }: { label: string }) {
  const { page, params } = useRoute();
  function search(event: Event & { currentTarget: HTMLFormElement }) {
    event.preventDefault();
    goTo(page, { ...params, symbol: String(new FormData(event.currentTarget).get("symbol")).trim() });
  }
  return (
    <form class="symbol-search" onSubmit={search}>
      <input
        type="search"
        name="symbol"
        ref={useShown(params.symbol ?? "")}
        aria-label={label}
        placeholder={label}
        maxLength={80}
        autocomplete="off"
        onInput={({ currentTarget }) => currentTarget.value || currentTarget.form?.requestSubmit()}
      />
      <button type="submit" aria-label="Search">
        <Icon name="search" />
      </button>
    </form>
  );
}

/** Writes the text into an input whenever it changes, as on Back, and leaves what is typed in between. */
function useShown(text: string) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (input.current) input.current.value = text;
  }, [text]);
  return input;
}

/** A ticker, which links to the company's figures in an agency that has them. */
export function Ticker({ symbol }: { symbol: string }) {
  const hasPage = useParts().some(({ pages }) => pages?.some(({ path }) => path === "companies"));
  return hasPage && !symbol.endsWith("-USD") ? (
    <a href={pathTo("companies", { symbol })}>{symbol}</a>
  ) : (
    symbol
  );
}
