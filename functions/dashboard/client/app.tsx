import { useEffect, useState } from "preact/hooks";
import {
  carryParam,
  events,
  giveTabTo,
  post,
  type Session,
  SessionContext,
  startReading,
  tabOwner,
  useParts,
  Waiting,
} from "../../ui/index.ts";
import { type Embedding, EmbeddingContext } from "./embedding.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";

/** Takes a sign-in link's code out of the address, so that it stays out of the history. */
function takeLinkCode(): string | undefined {
  const code = /^#link=([\w-]+)/.exec(location.hash)?.[1];
  if (code) history.replaceState(null, "", "./");
  return code;
}

export function App() {
  const parts = useParts();
  const [link, setLink] = useState(takeLinkCode);
  /** Undefined until the server has answered. */
  const [session, setSession] = useState<Session | null>();
  const [error, setError] = useState<Error>();
  const [embedding, setEmbedding] = useState<Embedding>();
  const [successor, setSuccessor] = useState<Session>();
  function begin(next: Session | null) {
    if (next?.owner !== tabOwner()) startReading();
    giveTabTo(next?.owner);
    carryParam(next?.agency.scopeField);
    setSession(next);
  }
  const resume = (asker = tabOwner()) =>
    post<{ session: Session | null; embedding: Embedding }>("session").then((reply) => {
      setEmbedding(reply.embedding);
      // Several refusals can each ask, and only the first finds the tab with an owner.
      if (asker !== tabOwner()) return;
      const isOvertaken = asker && reply.session && reply.session.owner !== asker;
      if (isOvertaken) {
        setSuccessor(reply.session ?? undefined);
        history.replaceState(null, "", "./");
      }
      begin(isOvertaken ? null : reply.session);
    }, setError);

  useEffect(() => {
    resume();
    // An action that is not the owner's answers 401 too, so the server is asked before anyone is sent out.
    events.addEventListener("signed-out", () => tabOwner() && resume());
    addEventListener("hashchange", () => {
      const code = takeLinkCode();
      if (code) setLink(code);
    });
  }, []);

  if (session === undefined) return <Waiting error={error} retry={() => resume()} />;
  if ((link && !embedding?.isAppUser) || !session) {
    const enter = (entered: Session) => {
      begin(entered);
      setSuccessor(undefined);
      setLink(undefined);
    };
    return (
      <SignIn
        key={link}
        link={link}
        hasAppSignIn={embedding?.hasAppSignIn}
        current={session}
        successor={successor}
        onEnter={enter}
        onDropLink={() => setLink(undefined)}
      />
    );
  }
  return (
    <SessionContext.Provider value={session} key={session.owner}>
      <EmbeddingContext.Provider value={embedding}>
        {parts.reduce((inner, { Provider }) => (Provider ? <Provider>{inner}</Provider> : inner), <Shell />)}
      </EmbeddingContext.Provider>
    </SessionContext.Provider>
  );
}
