// Dashboard links and the sessions that they become. Only the hash of either's secret is stored.
import { hash, randomBytes } from "node:crypto";
import {
  BullpenError,
  DAY_MS,
  defineAction,
  defineCollection,
  httpUrl,
  isoTime,
  MINUTE_MS,
  type Platform,
  readSettings,
  z,
} from "../../lib.ts";
import { isAppUser } from "./app-users.ts";
import { Gate } from "./gate.ts";

export const SIGN_IN_LIFE_MS = { link: 15 * MINUTE_MS, session: 30 * DAY_MS };

const signInSchema = z.object({
  id: z.string(),
  owner: z.string(),
  /** Stands for the key that made it; see `Gate.passFor`. */
  pass: z.string(),
  expiresAt: z.number(),
});
type SignIn = z.infer<typeof signInSchema>;
type Holder = Pick<SignIn, "owner" | "pass">;
type Kind = keyof typeof SIGN_IN_LIFE_MS;

export const signIns = defineCollection({
  name: "signIns",
  version: 1,
  schema: signInSchema,
  indexes: { owner: ({ owner }) => [owner] },
  expiresAt: ({ expiresAt }) => expiresAt,
});

/** The kind is part of the id, so a link's code cannot be used as a cookie, or a cookie as a link. */
const idOf = (kind: Kind, secret: string) => hash("sha256", `${kind} ${secret}`);

export async function issueSignIn({ store, clock }: Platform, kind: Kind, { owner, pass }: Holder) {
  const secret = randomBytes(24).toString("base64url");
  const expiresAt = clock.now() + SIGN_IN_LIFE_MS[kind];
  await store.transact((tx) => tx.put(signIns, { id: idOf(kind, secret), owner, pass, expiresAt }), {
    durable: true,
  });
  return { secret, expiresAt };
}

/** A link works only once, even if several instances get it at the same moment. */
export async function spendLink({ store, clock }: Platform, code: string): Promise<Holder> {
  const id = idOf("link", code);
  const link = await store.transact(
    async (tx) => {
      const found = await tx.get(signIns, id);
      if (found) tx.delete(signIns, id);
      return found;
    },
    { lock: id, durable: true },
  );
  if (link && link.expiresAt > clock.now()) return link;
  throw new BullpenError(
    "unauthorized",
    "This link has been used or has expired. Get a new one, or use a key.",
  );
}

export async function findSession({ store, clock }: Platform, secret: string): Promise<Holder | undefined> {
  const session = await store.get(signIns, idOf("session", secret));
  return session && session.expiresAt > clock.now() ? session : undefined;
}

export function endSession({ store }: Platform, secret: string): Promise<void> {
  return store.transact((tx) => tx.delete(signIns, idOf("session", secret)), { durable: true });
}

const LINK_MINUTES = SIGN_IN_LIFE_MS.link / MINUTE_MS;

export const getDashboardLink = defineAction({
  name: "GetDashboardLink",
  description: `A link that signs the user in to the web dashboard, for what a chat cannot show or do: charts, traces, approvals and settings. It works once, within ${LINK_MINUTES} minutes.`,
  audience: "chat",
  writes: true,
  hints: { destructive: false },
  asTool: {
    description: "The address of the dashboard, for charts, approvals and settings.",
    checksAuthority: true,
  },
  input: z.object({}),
  output: z.object({
    url: z.string(),
    expires_at: z.string().nullable(),
    next: z.string().describe("What to do now."),
  }),
  async handler(_, context) {
    const { owner, keyId, role } = context.caller;
    if (role === "guest") {
      throw new BullpenError("not_allowed", "The dashboard needs a personal key, and this one is shared.");
    }
    const settings = readSettings(context.env, { BULLPEN_URL: httpUrl, BULLPEN_TOKEN: z.string() });
    // A task's words are stored and may be sent on in a notification, so they never hold a way to sign in.
    // An app's user has the app's sign-in, which a session of ours would outlive.
    if (context.task || isAppUser(owner))
      return { url: settings.BULLPEN_URL, expires_at: null, next: "Give the user this url." };
    const pass = new Gate(context.store, settings.BULLPEN_TOKEN).passFor(keyId);
    const { secret, expiresAt } = await issueSignIn(context, "link", { owner, pass });
    return {
      // A browser sends no fragment to any server, so the code reaches no log and no link preview.
      url: `${settings.BULLPEN_URL}/#link=${secret}`,
      expires_at: isoTime(expiresAt),
      next: "Give the user this url exactly as it is. Do not open it, or pass it to anyone else.",
    };
  },
});
