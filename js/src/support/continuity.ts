// When the kernel writes a panel's HTML again, the focus, the scroll and the opened sections stay where they were.

const CONTENT = ".jb-html > .widget-html-content";
const FOCUSABLE = "button, summary, [tabindex], input";

interface Scroll {
  top: number;
  left: number;
  isAtEnd: boolean;
}

function all<Found extends HTMLElement>(nodes: Iterable<Node>, selector: string): Found[] {
  return [...nodes].flatMap((node) =>
    node instanceof HTMLElement
      ? [...(node.matches(selector) ? [node as Found] : []), ...node.querySelectorAll<Found>(selector)]
      : [],
  );
}

export function keepPlace(root: HTMLElement, signal: AbortSignal): void {
  const scrolls = new WeakMap<Element, Scroll>();
  let focused: HTMLElement | null = null;

  const restoreFocus = (before: NodeList, after: NodeList) => {
    const index = focused ? all(before, FOCUSABLE).indexOf(focused) : -1;
    if (!focused || index < 0 || document.activeElement !== document.body) return;
    const { title, textContent } = focused;
    const candidates = all(after, FOCUSABLE);
    const usable = candidates.filter((each) => !each.matches(":disabled"));
    const twins = usable.filter((each) => each.title === title && each.textContent === textContent);
    const inPlace = (among: HTMLElement[]) => among.find((each) => each === candidates[index]);
    (inPlace(twins) ?? twins[0] ?? inPlace(usable) ?? usable.at(-1))?.focus({ preventScroll: true });
  };

  const restore = ({ target, removedNodes, addedNodes }: MutationRecord) => {
    if (!(target instanceof Element) || !target.matches(CONTENT)) return;
    const sections = all<HTMLDetailsElement>(removedNodes, "details");
    all<HTMLDetailsElement>(addedNodes, "details").forEach((section, index) => {
      section.open = sections[index]?.open ?? section.open;
    });
    const boxes = all(removedNodes, ".jb-scroll");
    all(addedNodes, ".jb-scroll").forEach((box, index) => {
      const scroll = boxes[index] && scrolls.get(boxes[index]);
      if (!scroll) return;
      scrolls.set(box, scroll);
      if (!box.classList.contains("jb-follows")) box.scrollTo(scroll.left, scroll.top);
      else if (!scroll.isAtEnd) box.scrollTo(scroll.left, scroll.top - (box.scrollHeight - box.clientHeight));
    });
    restoreFocus(removedNodes, addedNodes);
  };

  const noteScroll = ({ target }: Event) => {
    const box = target as Element;
    // A box that follows is laid out from its end: there its scrollTop is 0, and negative above.
    const start = box.classList.contains("jb-follows") ? box.scrollHeight - box.clientHeight : 0;
    scrolls.set(box, { top: start + box.scrollTop, left: box.scrollLeft, isAtEnd: box.scrollTop > -4 });
  };
  root.addEventListener("scroll", noteScroll, { capture: true, passive: true, signal });
  const noteFocus = ({ target }: Event) => {
    focused = target as HTMLElement;
  };
  root.addEventListener("focusin", noteFocus, { signal });
  const observer = new MutationObserver((records) => records.forEach(restore));
  observer.observe(root, { childList: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
}
