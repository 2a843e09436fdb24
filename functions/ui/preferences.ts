// What this browser remembers. A browser that refuses storage just forgets.
import { useState } from "preact/hooks";

export function recall(name: string): string | undefined {
  try {
    return localStorage.getItem(name) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(name: string, value: string): void {
  try {
    localStorage.setItem(name, value);
  } catch {}
}

export function usePreference(name: string): [string | undefined, (value: string) => void] {
  const [value, setValue] = useState(() => recall(name));
  return [
    value,
    (chosen) => {
      remember(name, chosen);
      setValue(chosen);
    },
  ];
}
