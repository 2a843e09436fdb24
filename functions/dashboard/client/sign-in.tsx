import { useEffect, useRef } from "preact/hooks";
import { Form, Input, Logo, Notice, post, type Session } from "../../ui/index.ts";

interface SignInProps {
  link: string | undefined;
  hasAppSignIn: boolean | undefined;
  current: Session | null;
  successor: Session | undefined;
  onEnter(session: Session): void;
  onDropLink(): void;
}

/** A link is spent by a press of the button and never by loading the page, which a chat's preview does too. */
export function SignIn({ link, hasAppSignIn, current, successor, onEnter, onDropLink }: SignInProps) {
  const panel = useRef<HTMLDivElement>(null);
  useEffect(() => {
    document.title = "Sign in · Bullpen";
    panel.current?.querySelector<HTMLElement>("input, button")?.focus();
  }, [link]);
  const enter = (proof: object) => post<Session>("sign-in", proof).then(onEnter);

  return (
    <main class="gate">
      <div class="card">
        <Logo />
        <h1>Sign in to Bullpen</h1>
        {successor && (
          <Notice tone="warn">
            <p>This tab was signed out, because this browser has since signed in as {successor.owner}.</p>
            <button type="button" class="small" onClick={() => location.reload()}>
              Continue as {successor.owner}
            </button>
          </Notice>
        )}
        <div ref={panel} key={link}>
          {link ? (
            <>
              <Form submit="Open the dashboard" onSubmit={() => enter({ link })}>
                <p class="muted">This link works once, and signs in this browser.</p>
              </Form>
              <button type="button" class="quiet" onClick={onDropLink}>
                {current ? `Stay signed in as ${current.owner}` : "Use a key instead"}
              </button>
            </>
          ) : (
            <>
              <Form submit="Sign in" onSubmit={(fields) => enter({ key: fields("key") })}>
                <Input label="Key" name="key" type="password" autocomplete="current-password" required />
              </Form>
              {hasAppSignIn ? (
                <p class="muted fine">
                  If you have no key, sign in to the app that sent you here, and then load this page again.
                </p>
              ) : (
                <p class="muted fine">
                  On your own machine the key is in <code>.bullpen/token</code>. Or open the link that the
                  server printed when it started, or ask your chat for a dashboard link.
                </p>
              )}
            </>
          )}
        </div>
      </div>
    </main>
  );
}
