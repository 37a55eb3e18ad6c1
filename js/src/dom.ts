let ids = 0;
const prefix = `jb-${Math.random().toString(36).slice(2)}`;

export function freshId(): string {
  return `${prefix}-${++ids}`;
}

export function isTyping(target: EventTarget | null): boolean {
  return target instanceof Element && target.matches("textarea, select, input:not([type=checkbox]), [contenteditable]");
}

export function focusFirstControl(within: Element): void {
  const controls = within.querySelectorAll<HTMLElement>(
    ":is(input, textarea, select, button):not(:disabled), .cm-content",
  );
  [...controls]
    .find((control) => control.checkVisibility() && (control.tabIndex >= 0 || control.isContentEditable))
    ?.focus();
}

/** A view is rendered before it is put in its box. Resolves to null if the view is removed first. */
export function rootOf(element: HTMLElement, signal: AbortSignal): Promise<HTMLElement | null> {
  return new Promise((resolve) => {
    const look = (delay: number) => {
      const root = element.closest<HTMLElement>(".jb-root");
      if (root || signal.aborted) resolve(root);
      else setTimeout(look, delay, Math.min(200, delay + 2));
    };
    look(0);
  });
}
