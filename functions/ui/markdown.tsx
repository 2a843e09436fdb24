// Markdown from models. Tokens become elements and text nodes; no string is ever parsed as HTML.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";

/** Deeper nesting says nothing to a reader, and enough of it stops a browser from drawing the page. */
const MAX_DEPTH = 30;

export function Markdown({ text }: { text: string }) {
  return <div class="prose">{useMemo(() => parse(text), [text])}</div>;
}

function parse(text: string): ComponentChildren {
  try {
    const tokens = Lexer.lex(text, { gfm: true, breaks: true });
    if (nestsWithin(MAX_DEPTH, tokens)) return render(tokens);
  } catch {
    // The nesting was deep enough to exhaust the parser's stack.
  }
  return <pre>{text}</pre>;
}

function nestsWithin(depth: number, tokens: Tokens.Generic[]): boolean {
  return tokens.every((token) => {
    const cells = token.type === "table" && [token.header, token.rows].flat(2);
    return depth > 0 && nestsWithin(depth - 1, cells || token.items || token.tokens || []);
  });
}

/** A link to a web page. Any other address, a relative one too, stays text. */
export function OutsideLink(props: { href: string; class?: string; children: ComponentChildren }) {
  const url = URL.canParse(props.href) ? new URL(props.href) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:")
    return <span class={props.class}>{props.children}</span>;
  return (
    <a class={props.class} href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
      {props.children}
    </a>
  );
}

const render = (tokens: Token[]): ComponentChildren => (tokens as MarkedToken[]).map(element);

const WRAPPERS = {
  paragraph: "p",
  blockquote: "blockquote",
  list_item: "li",
  strong: "strong",
  em: "em",
  del: "del",
} as const;

function element(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "text":
      return token.tokens ? render(token.tokens) : withoutEntities(token.text);
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p>{token.raw}</p> : token.raw;
    case "heading":
      return <h3>{render(token.tokens)}</h3>;
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "link":
      return <OutsideLink href={withoutEntities(token.href)}>{render(token.tokens)}</OutsideLink>;
    case "image":
      // Loading it would tell its host whatever the model put in the address.
      return <OutsideLink href={token.href}>Image: {token.text || token.href}</OutsideLink>;
    case "list":
      return token.ordered ? (
        <ol start={Number(token.start)}>{render(token.items)}</ol>
      ) : (
        <ul>{render(token.items)}</ul>
      );
    case "table":
      return table(token);
    default: {
      // One tilde on each side is how models write "about", not a deletion.
      if (token.type === "del" && !token.raw.startsWith("~~")) return ["~", render(token.tokens), "~"];
      const Wrapper = WRAPPERS[token.type];
      return <Wrapper>{render(token.tokens)}</Wrapper>;
    }
  }
}

function table({ header, rows }: Tokens.Table) {
  const row = (cells: Tokens.TableCell[]) => (
    <tr>
      {cells.map(({ header, align, tokens }) => {
        const Cell = header ? "th" : "td";
        return (
          <Cell scope={header ? "col" : undefined} class={align === "right" ? "number" : undefined}>
            {render(tokens)}
          </Cell>
        );
      })}
    </tr>
  );
  return (
    <div class="scroller">
      <table>
        <thead>{row(header)}</thead>
        <tbody>{rows.map(row)}</tbody>
      </table>
    </div>
  );
}

const ENTITIES: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  "#39": "'",
  nbsp: "\u00a0",
};

/** The few that models write, as in "S&amp;P". The whole table would outweigh the parser. */
const withoutEntities = (text: string) =>
  text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (entity, name) => ENTITIES[name] ?? entity);
