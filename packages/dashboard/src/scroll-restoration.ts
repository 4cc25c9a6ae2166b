// The browser's own restoration comes too early, while the view still waits for the gateway's answer.

/** The link by which a view was left. It is kept in that view's entry of the history. */
interface ScrollAnchor {
  href: string;
  /** Which of the links to that address it was. */
  nth: number;
  linkTopPx: number;
  scrollPx: number;
}

history.scrollRestoration = 'manual';

function linksTo(href: string): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>(`a[href="${CSS.escape(href)}"]`)];
}

addEventListener('click', ({ target }) => {
  const link = (target as Element).closest('a');
  const href = link?.getAttribute('href');
  if (!link || !href) return;
  const linkTopPx = link.getBoundingClientRect().top;
  const anchor: ScrollAnchor = { href, nth: linksTo(href).indexOf(link), linkTopPx, scrollPx: scrollY };
  history.replaceState(anchor, '');
});

/** Scrolls to the link if it is still there, since rows above it may have come or gone. */
function returnTo({ href, nth, linkTopPx, scrollPx }: ScrollAnchor): void {
  const link = linksTo(href)[nth];
  scrollTo(0, link ? scrollY + link.getBoundingClientRect().top - linkTopPx : scrollPx);
  link?.focus({ preventScroll: true });
}

/**
 * Starts a newly shown view at its top, as after the load of a page. On Back, it then returns to the link
 * that was followed, once all has loaded. Returns a function that cancels this.
 */
export function enterView(main: HTMLElement): () => void {
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  const anchor: ScrollAnchor | null = history.state;
  let frame = 0;
  function check(): void {
    if (main.querySelector('.loading')) frame = requestAnimationFrame(check);
    else if (anchor) returnTo(anchor);
  }
  if (anchor) frame = requestAnimationFrame(check);
  return () => cancelAnimationFrame(frame);
}
