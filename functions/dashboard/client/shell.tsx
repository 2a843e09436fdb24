import type { ComponentChildren } from "preact";
import { useContext, useEffect, useErrorBoundary, useRef } from "preact/hooks";
import {
  Empty,
  Icon,
  JobButton,
  JobFailure,
  Logo,
  Page,
  Problem,
  pathTo,
  post,
  Slot,
  useParts,
  useRoute,
  useSession,
} from "../../ui/index.ts";
import { EmbeddingContext } from "./embedding.ts";
import { switchTheme } from "./theme.ts";

const USUAL_POSITION = 60;

/** A fresh page holds nothing of the last owner's, not even an unsent message. */
const signOut = () => post("sign-out").then(() => location.replace("./"));

export function Shell() {
  const { agency, owner } = useSession();
  const route = useRoute();
  const pages = useParts()
    .flatMap((part) => part.pages ?? [])
    .sort((a, b) => (a.position ?? USUAL_POSITION) - (b.position ?? USUAL_POSITION));
  const current = pages.find(({ path }) => path === (route.page || "chat"));
  const main = useRef<HTMLElement>(null);
  const sidebar = useRef<HTMLElement>(null);
  const closeMenu = () => sidebar.current?.togglePopover(false);
  useEffect(() => {
    // A new page starts at its top, for the keyboard and a screen reader too, unless it took the focus itself.
    if (!main.current?.contains(document.activeElement)) main.current?.focus();
  }, [route.page, route.subject]);

  const brand = (
    <span class="brand">
      <Logo />
      {agency.name}
    </span>
  );
  return (
    <div class="shell">
      <header class="topbar">
        {brand}
        <Slot name="TopBar" />
        <button type="button" class="quiet" popovertarget="sidebar" aria-label="Menu">
          <Icon name="menu" />
        </button>
      </header>
      <nav id="sidebar" ref={sidebar} popover="auto" aria-label="Pages">
        {brand}
        <button type="button" class="quiet close" popovertarget="sidebar" aria-label="Close the menu">
          <Icon name="close" />
        </button>
        <Slot name="Sidebar" />
        {pages.map(({ path, title, icon, Badge }) => (
          <a
            key={path}
            href={pathTo(path)}
            aria-current={path === current?.path ? "page" : undefined}
            onClick={closeMenu}
          >
            <Icon name={icon} />
            {title}
            {Badge && <Badge />}
          </a>
        ))}
        <footer>
          <p class="muted fine">Signed in as {owner}</p>
          <button type="button" class="quiet" onClick={switchTheme}>
            <Icon name="theme" />
            Switch theme
          </button>
          <SignOut />
        </footer>
      </nav>
      <main ref={main} tabIndex={-1} key={`${route.page} ${route.subject}`}>
        <Boundary>{current ? <current.View {...route} /> : <Missing />}</Boundary>
      </main>
      <JobFailure />
    </div>
  );
}

/** An app's user signs out in the app. */
function SignOut() {
  if (useContext(EmbeddingContext)?.isAppUser) return null;
  return (
    <JobButton kind="quiet" job={signOut}>
      <Icon name="leave" />
      Sign out
    </JobButton>
  );
}

function Boundary({ children }: { children: ComponentChildren }) {
  const [error, reset] = useErrorBoundary();
  if (!error) return children;
  return (
    <Page title="Something went wrong">
      <Problem error={error} retry={reset} />
    </Page>
  );
}

const Missing = () => (
  <Page title="Not found">
    <Empty icon="alert" title="There is no such page">
      <a href={pathTo("chat")}>Go to the chat</a>
    </Empty>
  </Page>
);
