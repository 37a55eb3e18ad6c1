// A new review card is shown from its top, and takes the focus that the last one had. Its buttons never do.

export function presentReviews(root: HTMLElement, signal: AbortSignal): void {
  const seen = new WeakSet<Element>();
  let wasInCard = false;
  const noteFocus = ({ target }: Event) => {
    wasInCard = Boolean((target as Element).closest(".jb-review"));
  };
  const present = (card: HTMLElement) => {
    const pane = card.closest(".jb-bottom");
    const above = pane ? pane.getBoundingClientRect().top - card.getBoundingClientRect().top : 0;
    if (pane && above > 0) pane.scrollTop -= above;
    card.tabIndex = -1;
    if (wasInCard) card.scrollIntoView({ block: "nearest" }); // the notebook may have scrolled too
    if (wasInCard && document.activeElement === document.body) card.focus({ preventScroll: true });
  };
  const cards = root.getElementsByClassName("jb-review") as HTMLCollectionOf<HTMLElement>;
  const observer = new MutationObserver(() => {
    for (const card of Array.from(cards).filter((each) => !seen.has(each))) {
      seen.add(card);
      present(card);
    }
  });
  observer.observe(root, { childList: true, subtree: true });
  document.addEventListener("focusin", noteFocus, { signal });
  signal.addEventListener("abort", () => observer.disconnect());
}
