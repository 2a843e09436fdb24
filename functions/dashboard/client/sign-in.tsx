import { useEffect, useRef, useState } from "preact/hooks";
import { type ApiError, Form, Input, Logo, Notice, Problem, post, type Session } from "../../ui/index.ts";

interface SignInProps {
  link: string | undefined;
  hasAppSignIn: boolean | undefined;
  current: Session | null;
  /** Whoever signed in from another tab while this one was open. */
  successor: Session | undefined;
  onEnter(session: Session): void;
  onDropLink(): void;
}

/** A link is spent by a press of the button and never by loading the page, which a chat's preview does too. */
export function SignIn({ link, hasAppSignIn, current, successor, onEnter, onDropLink }: SignInProps) {
  const [linkRefusal, setLinkRefusal] = useState<ApiError>();
  const offersLink = link !== undefined && !linkRefusal;
  const panel = useRef<HTMLDivElement>(null);
  useEffect(() => {
    document.title = "Sign in · Bullpen";
    panel.current?.querySelector<HTMLElement>("input, button")?.focus();
  }, [offersLink]);
  const enter = (proof: object) => post<Session>("sign-in", proof).then(onEnter);
  const spendLink = () =>
    enter({ link }).catch((error: ApiError) => {
      if (error.code !== "unauthorized") throw error;
      setLinkRefusal(error);
    });

  return (
    <main class="gate">
      <div class="card">
        <Logo />
        <h1>Sign in to Bullpen</h1>
        <Problem error={linkRefusal} />
        {successor && (
          <Notice tone="warn">
            This tab was signed out, because this browser has since signed in as {successor.owner}.
          </Notice>
        )}
        <div ref={panel} key={offersLink}>
          {offersLink ? (
            <Form submit="Open the dashboard" onSubmit={spendLink}>
              <p class="muted">This link works once, and signs in this browser.</p>
            </Form>
          ) : (
            <Form submit="Sign in" onSubmit={(fields) => enter({ key: fields("key") })}>
              <Input label="Key" name="key" type="password" autocomplete="current-password" required />
            </Form>
          )}
          {successor && (
            <button type="button" onClick={() => location.reload()}>
              Continue as {successor.owner}
            </button>
          )}
          {(offersLink || current) && (
            <button type="button" class="quiet" onClick={onDropLink}>
              {current ? `Stay signed in as ${current.owner}` : "Use a key instead"}
            </button>
          )}
          {!offersLink && <WhereTheKeyIs hasAppSignIn={hasAppSignIn} />}
        </div>
      </div>
    </main>
  );
}

const WhereTheKeyIs = ({ hasAppSignIn }: Pick<SignInProps, "hasAppSignIn">) =>
  hasAppSignIn ? (
    <p class="muted fine">
      If you have no key, sign in to the app that sent you here, and then load this page again.
    </p>
  ) : (
    <p class="muted fine">
      On your own machine the key is in <code>.bullpen/token</code>. Or open the link that the server printed
      when it started, or ask your chat for a dashboard link.
    </p>
  );
