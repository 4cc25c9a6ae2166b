// Local storage belongs to one origin, port included. A browser may deny it, and the page then only forgets.

export function recall(key: string): string | undefined {
  try {
    return localStorage.getItem(`intertie-${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(key: string, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(`intertie-${key}`);
    else localStorage.setItem(`intertie-${key}`, value);
  } catch {
    // It lasts as long as the tab.
  }
}
