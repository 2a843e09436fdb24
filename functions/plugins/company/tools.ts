import { BullpenError, defineTool, inOneForm, report, z } from "../../lib.ts";
import { eachSymbol, symbolInput, waitOutLimits } from "../market/index.ts";
import { type Extent, shortened } from "./short-view.ts";
import { MAX_QUARTERS, MAX_YEARS } from "./statements.ts";
import { type CompanyView, sourcesOf, viewCompany } from "./view.ts";

const MAX_COMPANIES = 8;
const USUAL = { alone: { years: 3, quarters: 2 }, compared: { years: 1, quarters: 1 } };

const count = (most: number) => z.int().min(0).max(most).optional();

const getCompany = defineTool({
  name: "get_company",
  description: "Revenue, earnings, cash flow, margins, valuation and filings of companies, from the SEC.",
  input: inOneForm(
    ({ symbol, symbols = symbol, ...rest }) => ({
      ...rest,
      symbols: typeof symbols === "string" ? symbols.split(/[,;](?!\s*(?:inc|ltd)\b)/i) : symbols,
    }),
    z.object({
      symbols: z.array(symbolInput).min(1).max(MAX_COMPANIES).describe("Tickers, such as KO"),
      years: count(MAX_YEARS).describe("How many years"),
      quarters: count(MAX_QUARTERS).describe("How many quarters"),
      all_lines: z.boolean().optional().describe("Add assets, debt and more"),
    }),
  ),
  async run({ symbols, years, quarters, all_lines: allLines }, context) {
    const asked = [...new Set(symbols)];
    const answers = await eachSymbol(asked, (text) =>
      waitOutLimits(context, () => viewCompany(context, text)),
    );
    const found = [...answers.values()].flatMap((answer) => (answer instanceof BullpenError ? [] : answer));
    const errors = [...answers].flatMap(([symbol, answer]) =>
      answer instanceof BullpenError ? { symbol, error: answer.message } : [],
    );
    // One cause for all, such as a missing setting, is the call's own failure.
    if (!found.length && errors.every(({ error }) => error === errors[0]?.error))
      throw answers.values().next().value;
    const usual = asked.length === 1 ? USUAL.alone : USUAL.compared;
    const extent = { years: years ?? usual.years, quarters: quarters ?? usual.quarters, allLines };
    const companies = fitted(
      found,
      extent,
      (context.room ?? Number.POSITIVE_INFINITY) - JSON.stringify(errors).length,
    );
    return report([...companies, ...errors], { receipts: companies.flatMap(sourcesOf) });
  },
});

/** Leaves out the oldest periods until the result fits, since a cut result would lose its last companies. */
function fitted(found: CompanyView[], extent: Extent, room: number): CompanyView[] {
  let { years, quarters } = extent;
  let companies = found.map((company) => shortened(company, extent));
  while (JSON.stringify(companies).length > room && Math.max(years, quarters) > 1) {
    if (quarters >= years) quarters--;
    else years--;
    companies = found.map((company) => ({
      ...shortened(company, { ...extent, years, quarters }),
      notes: [...(company.notes ?? []), "Older periods did not fit. Ask for fewer companies or lines."],
    }));
  }
  return companies;
}

export const companyTools = [getCompany];
