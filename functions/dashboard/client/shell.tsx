import type { ComponentChildren } from "preact";
import { useContext, useEffect, useErrorBoundary, useRef } from "preact/hooks";
import {
  type DashboardPage,
  Empty,
  Icon,
  JobButton,
  JobFailure,
  JobOutcome,
  Logo,
  Page,
  Problem,
  pathTo,
  post,
  Slot,
  startAfresh,
  useParts,
  useRoute,
  useSession,
} from "../../ui/index.ts";
import { EmbeddingContext } from "./embedding.ts";
import { switchTheme } from "./theme.ts";

const USUAL_POSITION = 60;

const signOut = () => post("sign-out").then(startAfresh);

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
        <Menu pages={pages} current={current} onChoose={closeMenu} />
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
      <JobOutcome />
    </div>
  );
}

function Menu(props: { pages: DashboardPage[]; current: DashboardPage | undefined; onChoose(): void }) {
  return [...Map.groupBy(props.pages, ({ group }) => group)].map(([group, pages]) => (
    <div key={group} class="menu-group">
      {group && <p class="muted">{group}</p>}
      {pages.map(({ path, title, icon, Badge }) => (
        <a
          key={path}
          href={pathTo(path)}
          aria-current={path === props.current?.path ? "page" : undefined}
          onClick={props.onChoose}
        >
          <Icon name={icon} />
          {title}
          {Badge && <Badge />}
        </a>
      ))}
    </div>
  ));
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
