import { sized } from "../measure.ts";

/** How often each request is timed. */
export const ROUNDS = sized(7, 3);

/** What a server has stored, and how large the requests to it are. */
export const SCALES = {
  small: {
    trades: 50,
    holdings: 5,
    tasks: 50,
    owners: 5,
    schedules: 2,
    notes: 5,
    alerts: 5,
    approvals: 2,
    knowledgeFiles: 5,
    targets: 3,
    years: 1,
    pages: 2,
    claims: 5,
    companyLines: 0,
  },
  large: {
    trades: sized(50_000, 5000),
    holdings: 200,
    tasks: sized(5000, 500),
    owners: sized(1000, 100),
    schedules: 18,
    notes: 9000,
    alerts: sized(10_000, 1000),
    approvals: sized(500, 50),
    knowledgeFiles: sized(1000, 100),
    targets: 50,
    years: 20,
    pages: 300,
    claims: 500,
    companyLines: 600,
  },
};
export type Scale = typeof SCALES.small;
