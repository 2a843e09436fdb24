import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { ScopeTag } from "./layout.tsx";

/** Modal for as long as it is rendered. It hands the focus back to whatever opened it. */
export function Dialog(props: {
  title: string;
  scope?: string | undefined;
  onClose(): void;
  children: ComponentChildren;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    return () => queueMicrotask(() => opener instanceof HTMLElement && opener.focus());
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={props.onClose}>
      <header class="heading">
        <h2 id={titleId}>{props.title}</h2>
        <ScopeTag name={props.scope} />
      </header>
      {props.children}
    </dialog>
  );
}
