import { endpointOf } from '@intertie/api';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchBrowser } from '../../scripts/support/browser.ts';

/**
 * Runs Chromium for the enclosing suite, and returns what opens a page in a new profile. That page must ask
 * no other origin, open no dialog and log no error but those `expected`. `options` are Playwright's.
 */
export function useChromium() {
  let browser: Awaited<ReturnType<typeof launchBrowser>>;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  return async function open(url, expected = /$^/, options = {}) {
    const page = await browser.newPage({ reducedMotion: 'reduce', ...options });
    const { origin } = new URL(url);
    const faults = [];
    page.setDefaultTimeout(60_000);
    page.on('request', (request) => request.url().startsWith(`${origin}/`) || faults.push(request.url()));
    page.on('console', (message) => expected.test(message.text()) || faults.push(message.text()));
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => faults.push(`a dialog: ${dialog.message()}`));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

/** A link that signs a browser in at a testnet's site, as the user of `client`. */
export async function signInLink(site, view, client = site.client) {
  return `${endpointOf(site.dir).url}/#/${view}?code=${(await client.signInCode()).code}`;
}

export const textOf = (locator) => expect.poll(() => locator.textContent());

export const card = (page, name) => page.getByRole('region', { name, exact: true });

/** The lines under a tile's label. */
export const tileOf = (page, label) =>
  expect.poll(async () => {
    const lines = page.locator(`.tiles dt:text-is("${label}") ~ dd`);
    return (await lines.allTextContents()).map((line) => line.trim());
  });

/** Runs in the page. Lists the text that is too small to read, cut by an element around it, or off the screen. */
export function unreadableTexts() {
  const LEAST_PX = 11;
  const faults = [];
  const walker = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { parentElement: element, data } = walker.currentNode;
    const range = document.createRange();
    range.selectNode(walker.currentNode);
    const { left, right, width } = range.getBoundingClientRect();
    if (!data.trim() || width === 0 || element.closest('.visually-hidden, .excerpt, title')) continue;

    const { a = 1, b = 0 } = element.getScreenCTM?.() ?? {};
    if (Number.parseFloat(getComputedStyle(element).fontSize) * Math.hypot(a, b) < LEAST_PX - 0.1)
      faults.push(`small: ${data}`);
    let isCut = data.endsWith('…') || left < 0 || right > document.documentElement.clientWidth;
    for (let box = element; box; box = box.parentElement) {
      const edges = box.getBoundingClientRect();
      const clips = getComputedStyle(box).overflowX !== 'visible' || box.matches('.card');
      isCut ||= clips && (left < edges.left - 1 || right > edges.right + 1);
    }
    if (isCut) faults.push(`cut: ${data}`);
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push('the page scrolls sideways');
  return faults;
}
