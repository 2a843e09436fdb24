// The server writes this too, so it imports nothing of the browser's.

/** Who is signed in, and what the page needs to know of the agency. */
export interface Session {
  owner: string;
  origin: string;
  /** What runs Bullpen's command line in the operator's folder. */
  command: string;
  agency: {
    name: string;
    description: string;
    entry: string;
    agents: { name: string; description: string }[];
    recipients: string[];
    instructions: string;
    scopeField: string | undefined;
    /** The plug-ins' events and conditions, each in words. */
    events: Record<string, string>;
    conditions: Record<string, string>;
  };
}

/** Names the owner that a tab was opened for. Its cookie is shared with other tabs, and may since be someone else's. */
export const OWNER_HEADER = "bullpen-owner";
