// The lines of the three statements, and the XBRL tags that companies file them under.

export interface LineRule {
  /** A `flow` adds up over a period, a `balance` stands at its end, and the other two cannot be added up. */
  kind: "flow" | "balance" | "perShare" | "shares";
  /**
   * Tags with the same meaning, US GAAP's and then IFRS's. The latest filing decides, and within one filing the
   * earlier tag. "A + B" and "A - B" are worked out from tags of the same filing.
   */
  tags: readonly string[];
  /** Tags with a near meaning, for a period that has none of the others. */
  otherwise?: readonly string[];
  /** A figure is only a part of the line if the same filing has a larger one under any of these tags. */
  exceeds?: readonly string[];
  /** A result below zero from a subtraction shows that the two figures do not belong together. */
  neverNegative?: true;
}

export const LINES = {
  revenue: {
    kind: "flow",
    tags: [
      "RevenuesNetOfInterestExpense",
      "Revenues",
      // A bank's revenue. Its revenue from contracts is only its fees.
      "InterestIncomeExpenseNet + NoninterestIncome",
      "RegulatedAndUnregulatedOperatingRevenue",
      "RevenueFromContractWithCustomerExcludingAssessedTax",
      "RevenueFromContractWithCustomerIncludingAssessedTax",
      "SalesRevenueNet",
      "Revenue",
    ],
    otherwise: [
      "SalesRevenueGoodsNet + SalesRevenueServicesNet",
      "SalesRevenueGoodsNet",
      "SalesRevenueServicesNet",
      "RevenueFromContractsWithCustomers",
      "RevenueFromSaleOfGoods",
    ],
    exceeds: ["OperatingLeaseLeaseIncome", "PremiumsEarnedNet", "InterestIncomeExpenseNet", "RentalIncome"],
    neverNegative: true,
  },
  gross_profit: {
    kind: "flow",
    tags: ["GrossProfit"],
    otherwise: [
      "Revenues - CostOfRevenue",
      "RevenueFromContractWithCustomerExcludingAssessedTax - CostOfRevenue",
    ],
  },
  research_and_development: {
    kind: "flow",
    tags: ["ResearchAndDevelopmentExpense", "ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost"],
    neverNegative: true,
  },
  operating_income: { kind: "flow", tags: ["OperatingIncomeLoss", "ProfitLossFromOperatingActivities"] },
  pretax_income: {
    kind: "flow",
    tags: [
      "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest",
      "IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterestAndIncomeLossFromEquityMethodInvestments",
      "ProfitLossBeforeTax",
    ],
  },
  income_tax: { kind: "flow", tags: ["IncomeTaxExpenseBenefit", "IncomeTaxExpenseContinuingOperations"] },
  net_income: {
    kind: "flow",
    tags: ["NetIncomeLoss", "ProfitLossAttributableToOwnersOfParent"],
    otherwise: [
      "ProfitLoss - NetIncomeLossAttributableToNoncontrollingInterest",
      "NetIncomeLossAvailableToCommonStockholdersBasic",
      "ProfitLoss",
    ],
  },
  eps_diluted: {
    kind: "perShare",
    tags: [
      "EarningsPerShareDiluted",
      "EarningsPerShareBasicAndDiluted",
      "DilutedEarningsLossPerShare",
      "BasicAndDilutedEarningsLossPerShare",
    ],
  },
  diluted_shares: {
    kind: "shares",
    tags: [
      "WeightedAverageNumberOfDilutedSharesOutstanding",
      "WeightedAverageNumberOfShareOutstandingBasicAndDiluted",
      "AdjustedWeightedAverageShares",
    ],
  },

  cash: {
    kind: "balance",
    tags: ["CashAndCashEquivalentsAtCarryingValue", "CashAndCashEquivalents"],
    otherwise: ["CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"],
  },
  current_assets: { kind: "balance", tags: ["AssetsCurrent", "CurrentAssets"] },
  total_assets: { kind: "balance", tags: ["Assets"] },
  current_liabilities: { kind: "balance", tags: ["LiabilitiesCurrent", "CurrentLiabilities"] },
  long_term_debt: {
    kind: "balance",
    tags: [
      "LongTermDebtNoncurrent",
      "LongTermDebtAndCapitalLeaseObligations",
      "NoncurrentPortionOfNoncurrentBorrowings",
    ],
    otherwise: ["LongTermDebt - LongTermDebtCurrent", "LongTermDebt", "LongtermBorrowings"],
  },
  total_liabilities: {
    kind: "balance",
    tags: ["Liabilities"],
    otherwise: ["LiabilitiesCurrent + LiabilitiesNoncurrent", "CurrentLiabilities + NoncurrentLiabilities"],
  },
  equity: {
    kind: "balance",
    tags: ["StockholdersEquity", "EquityAttributableToOwnersOfParent"],
    otherwise: [
      "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest - MinorityInterest",
      "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
      "Equity",
    ],
  },

  operating_cash_flow: {
    kind: "flow",
    tags: ["NetCashProvidedByUsedInOperatingActivities", "CashFlowsFromUsedInOperatingActivities"],
    otherwise: [
      "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
      "CashFlowsFromUsedInOperations",
    ],
  },
  capex: {
    kind: "flow",
    tags: [
      "PaymentsToAcquirePropertyPlantAndEquipment",
      "PaymentsToAcquireProductiveAssets",
      "PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities",
      "PurchaseOfPropertyPlantAndEquipmentIntangibleAssetsOtherThanGoodwillInvestmentPropertyAndOtherNoncurrentAssets",
    ],
    otherwise: ["PaymentsToAcquireOilAndGasPropertyAndEquipment", "PaymentsForCapitalImprovements"],
    neverNegative: true,
  },
  investing_cash_flow: {
    kind: "flow",
    tags: ["NetCashProvidedByUsedInInvestingActivities", "CashFlowsFromUsedInInvestingActivities"],
    otherwise: ["NetCashProvidedByUsedInInvestingActivitiesContinuingOperations"],
  },
  financing_cash_flow: {
    kind: "flow",
    tags: ["NetCashProvidedByUsedInFinancingActivities", "CashFlowsFromUsedInFinancingActivities"],
    otherwise: ["NetCashProvidedByUsedInFinancingActivitiesContinuingOperations"],
  },
  dividends_paid: {
    kind: "flow",
    tags: [
      "PaymentsOfDividends",
      "PaymentsOfDividendsCommonStock",
      "DividendsPaidClassifiedAsFinancingActivities",
    ],
    neverNegative: true,
  },
  buybacks: {
    kind: "flow",
    tags: ["PaymentsForRepurchaseOfCommonStock", "PaymentsToAcquireOrRedeemEntitysShares"],
    neverNegative: true,
  },
} as const satisfies Record<string, LineRule>;

export type Line = keyof typeof LINES;

export const LINE_NAMES = Object.keys(LINES) as Line[];

export const ruleOf = (line: Line): LineRule => LINES[line];

/** Splits "A - B" into its first tag, its sign and its second tag. A plain tag has only the first. */
export const termsOf = (formula: string) => formula.split(" ") as [string, ("+" | "-")?, string?];
