import { events, recall, remember } from "../../ui/index.ts";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function apply(theme: string | undefined): void {
  document.documentElement.dataset.theme = theme || (systemIsDark.matches ? "dark" : "light");
  events.dispatchEvent(new Event("theme"));
}

export function followTheme(): void {
  apply(recall("theme"));
  systemIsDark.addEventListener("change", () => apply(recall("theme")));
}

/** Switching back to the system's theme goes back to following it. */
export function switchTheme(): void {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  remember("theme", (theme === "dark") === systemIsDark.matches ? "" : theme);
  apply(theme);
}
