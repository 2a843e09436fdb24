import { useEffect, useState } from "preact/hooks";
import { events, post, type Session, SessionContext, useParts, Waiting } from "../../ui/index.ts";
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
  const resume = () =>
    post<{ session: Session | null; embedding: Embedding }>("session").then((reply) => {
      setEmbedding(reply.embedding);
      setSession(reply.session);
    }, setError);

  useEffect(() => {
    resume();
    // An action that is not the owner's answers 401 too, so the server is asked before anyone is sent out.
    events.addEventListener("signed-out", resume);
    addEventListener("hashchange", () => {
      const code = takeLinkCode();
      if (code) setLink(code);
    });
  }, []);

  if (session === undefined) return <Waiting error={error} retry={resume} />;
  if ((link && !embedding?.isAppUser) || !session) {
    const enter = (entered: Session) => {
      setSession(entered);
      setLink(undefined);
    };
    return (
      <SignIn
        link={link}
        hasAppSignIn={embedding?.hasAppSignIn}
        current={session}
        onEnter={enter}
        onDropLink={() => setLink(undefined)}
      />
    );
  }
  return (
    <SessionContext.Provider value={session}>
      <EmbeddingContext.Provider value={embedding}>
        {parts.reduce((inner, { Provider }) => (Provider ? <Provider>{inner}</Provider> : inner), <Shell />)}
      </EmbeddingContext.Provider>
    </SessionContext.Provider>
  );
}
