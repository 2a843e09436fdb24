import { App } from "@modelcontextprotocol/ext-apps/app-with-deps";
import { type ComponentChildren, type ComponentType, render } from "preact";
import { runAsCard } from "../../../ui/card.ts";
import { type CardSetup, REPLIED_AT } from "../../../ui/card-setup.ts";
import {
  announceChange,
  type CardProps,
  type DashboardPart,
  Notice,
  PartsContext,
  Problem,
  SessionContext,
  startReading,
} from "../../../ui/index.ts";
import { Frame } from "./frame.tsx";
import { callerOf, followLooks, outcomeOf } from "./host.ts";

const CALL_STOPPED = "The chat stopped waiting for this. Whatever it had started goes on.";

/** A card's entry calls this. The plug-ins' parts fill the slots, such as the receipts under an answer. */
export async function start(
  parts: readonly DashboardPart<unknown>[],
  View: ComponentType<CardProps<object>>,
  { readable, ...session }: CardSetup,
): Promise<void> {
  const app = new App({ name: session.agency.name, version: "1.0.0" });
  const root = document.body.appendChild(document.createElement("main"));
  const draw = (content: ComponentChildren) =>
    render(
      <SessionContext.Provider value={{ ...session, owner: "", command: "" }}>
        <PartsContext.Provider value={parts}>{content}</PartsContext.Provider>
      </SessionContext.Provider>,
      root,
    );

  runAsCard(callerOf(app, readable));
  startReading();
  // A desktop host stays visible while its user decides something in the dashboard.
  addEventListener("focus", announceChange);
  app.addEventListener("toolresult", (result) => {
    const outcome = outcomeOf(result);
    const repliedAt = result._meta?.[REPLIED_AT] as number | undefined;
    if (outcome instanceof Error) draw(<Problem error={outcome} />);
    else draw(<Frame app={app} View={View} reply={outcome} repliedAt={repliedAt} />);
  });
  app.addEventListener("toolcancelled", () => draw(<Notice tone="warn">{CALL_STOPPED}</Notice>));
  app.addEventListener("hostcontextchanged", () => followLooks(app));
  app.onteardown = () => {
    draw(null);
    return {};
  };
  draw(<span class="spinner" role="status" aria-label="Loading" />);
  await app.connect();
  followLooks(app);
}
