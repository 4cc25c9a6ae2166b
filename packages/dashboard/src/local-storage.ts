// Local storage belongs to one origin, port included. A browser may deny it, and the page then works without saving.

export function loadSetting(key: string): string | undefined {
  try {
    return localStorage.getItem(`intertie-${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function saveSetting(key: string, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(`intertie-${key}`);
    else localStorage.setItem(`intertie-${key}`, value);
  } catch {
    // The value then lasts only as long as the tab.
  }
}
