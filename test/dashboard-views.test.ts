import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { endpointOf } from '@intertie/api';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { launchFirefox } from '../scripts/support/browser.ts';
import { intertie } from './support/command.ts';
import { Federation } from './support/federation.ts';
import { card, signInLink, textOf, tileOf, unreadableTexts, useChromium } from './support/pages.ts';
import { newUser } from './support/users.ts';

const [PHYSICS, CHEMISTRY] = ['physics', 'chemistry'].map((end) => `university-of-edinburgh-${end}`);
const LONG_NAME = 'align_reads_against_the_reference_genome_grch38_batch_2026_03_rerun';
const [PHONE, LAPTOP] = [390, 1280].map((width) => ({ width, height: 800 }));
const net = new Federation();
let [origin, aligned, broken, modular] = [];

beforeAll(async () => {
  await net.up([1, 4, 4]);
  origin = endpointOf(net.a.dir).url;
  await net.ok(['peers', 'rename', 'b', PHYSICS], net.root);
  await net.ok(['peers', 'rename', 'c', CHEMISTRY], net.root);
  aligned = await net.submit(`--name ${LONG_NAME} --array 1-8 --cpus 4`, 'sleep 0.5; echo aligned', net.root);
  broken = await net.submit('--name broken --array 1-40 --local-only', 'exit 127', net.root);
  writeFileSync(join(net.root, 'steps.toml'), `[modules.${LONG_NAME.slice(0, 40)}]\ncommand = "true"\n`);
  modular = (await net.ok(['submit', 'steps.toml'], net.root)).trim();
  for (const id of [aligned, broken, modular]) await net.run(['wait', id], net.root);
});
afterAll(() => net.down());

/** Each view's address, with a text that it shows once it has loaded. */
const views = () => [
  ['', 'Latest jobs'],
  ['jobs', 'Submitted'],
  [`jobs/${aligned}`, `Job ${aligned}:`],
  [`jobs/${broken}`, `Job ${broken}:`],
  [`jobs/${modular}`, 'Modules'],
  [`jobs/${aligned}/tasks/1`, 'Attempt 1'],
  ['peers', 'Theirs here'],
  [`peers/${CHEMISTRY}`, 'Reputation'],
  ['predictions', 'Furthest off'],
];

/** Playwright's pages and Puppeteer's have these methods in common. */
async function expectReadableViews(page) {
  for (const [view, text] of views()) {
    await page.evaluate((hash) => location.assign(hash), `#/${view}`);
    const shown = () =>
      page.evaluate(() => (document.querySelector('.loading') ? '' : document.body.textContent));
    await expect.poll(shown, { message: view }).toContain(text);
    await expect.poll(() => page.evaluate(unreadableTexts), { message: view }).toEqual([]);
  }
}

describe.skipIf(!inject('firefox'))('in Firefox', () => {
  test('a link signs in, every view is readable at both widths, Back works, and so does signing out', async () => {
    const browser = await launchFirefox();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const errors = [];
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => errors.push(error.message));
    const read = (selector) =>
      expect.poll(() => page.evaluate((each) => document.querySelector(each)?.textContent, selector));

    await page.goto(await signInLink(net.a, ''));
    await read('.user').toBe('admin');
    for (const viewport of [LAPTOP, PHONE]) {
      await page.setViewport(viewport);
      await expectReadableViews(page);
    }

    await page.evaluate((hash) => location.assign(hash), `#/jobs/${aligned}`);
    await page.locator('[aria-label="Task 8"]').click();
    await read('.log').toBe('aligned\n');
    await page.evaluate(() => history.back());
    await expect.poll(() => page.evaluate(() => document.activeElement.ariaLabel)).toBe('Task 8');
    expect(await (await page.$('[aria-label="Task 8"]')).isIntersectingViewport()).toBe(true);

    await page.locator('.account button:last-child').click();
    await read('.signed-out [role=alert]').toBe('You have signed out.');
    expect(errors).toEqual([]);
  });
});

describe.skipIf(!inject('chromium'))('in Chromium', () => {
  const open = useChromium();
  const rowOf = (page, name) => page.getByRole('row').filter({ hasText: name });
  const cellOf = (page, name, title) => textOf(rowOf(page, name).locator(`[data-label="${title}"]`));

  test.each([PHONE, LAPTOP])('no view has small or cut text at $width px', async (viewport) => {
    const page = await open(await signInLink(net.a, ''), undefined, { viewport });
    for (const name of [PHYSICS, CHEMISTRY])
      await expect
        .poll(async () => (await page.locator('.node :is(.name, strong)').allTextContents()).join(''))
        .toContain(name);
    await expectReadableViews(page);
  });

  test('tables keep their columns at 1,280 px, and label each value on a phone', async () => {
    const page = await open(await signInLink(net.a, ''), undefined, { viewport: LAPTOP });
    for (const [view, name] of [
      ['', LONG_NAME],
      ['peers', CHEMISTRY],
      ['jobs', LONG_NAME],
    ]) {
      await page.goto(`${origin}/#/${view}`);
      await rowOf(page, name).waitFor();
      expect(await page.locator('.stacked').count(), view).toBe(0);
    }
    await page.setViewportSize(PHONE);
    await page.goto(`${origin}/#/jobs/${broken}`);
    const code = page.locator('.stacked [data-label="Exit code"]').first();
    await textOf(code).toBe('127');
    expect(await code.evaluate((cell) => getComputedStyle(cell, '::before').content)).toContain('Exit code');
  });

  test.each([PHONE, LAPTOP])('Back returns to the row at $width px, after a reload too', async (viewport) => {
    const page = await open(await signInLink(net.a, `jobs/${broken}`), undefined, { viewport });
    await page.getByRole('link', { name: 'Failed 40' }).click();
    const link = page.getByRole('link', { name: 'Task 33' });
    await link.scrollIntoViewIfNeeded();
    const { y } = await link.boundingBox();
    await link.click();
    await textOf(page.locator('h1')).toBe('Task 33');
    expect(await page.evaluate(() => scrollY)).toBe(0);
    await page.reload();
    await card(page, 'Attempt 1').waitFor();
    await page.goBack();
    await link.and(page.locator(':focus')).waitFor();
    expect(Math.abs((await link.boundingBox()).y - y)).toBeLessThan(2);
  });

  test('a page past the last job leads back to the newest', async () => {
    const page = await open(await signInLink(net.a, 'jobs'));
    await rowOf(page, 'broken').waitFor();
    await page.goto(`${origin}/#/jobs?from=0`);
    await page.getByText('No older jobs').waitFor();
    await page.getByRole('link', { name: 'Newest' }).click();
    await rowOf(page, 'broken').waitFor();
  });

  test('a used link is said to have failed, in a browser that is signed in as another user', async () => {
    const link = await signInLink(net.a, 'jobs', (await newUser(net.a, 'alice')).client);
    await textOf((await open(link)).locator('.user')).toBe('alice');
    const page = await open(await signInLink(net.a, ''), /status of 401/);
    await textOf(page.locator('.user')).toBe('admin');
    await page.goto(link);
    const notice = page.getByText('That link has been used');
    await textOf(notice).toContain('This browser is still signed in as admin.');
    await page.getByRole('link', { name: 'Peers' }).click();
    await notice.waitFor({ state: 'detached' });
  });

  describe('signing out', () => {
    async function signedIn() {
      const page = await open(await signInLink(net.a, 'jobs'), /net::ERR_|status of 401/);
      await rowOf(page, 'broken').waitFor();
      const stored = () => page.evaluate(() => localStorage.getItem('intertie-session'));
      const headers = { authorization: `Session ${await stored()}` };
      const status = async () => (await fetch(`${origin}/v1/site`, { headers })).status;
      return { page, stored, status };
    }

    test('clears the page while the gateway is paused, which is not shown as live', async () => {
      const { page, stored, status } = await signedIn();
      await net.a.pause();
      onTestFinished(() => net.a.resume());
      await textOf(page.locator('.account .badge')).toBe('no answer');
      await page.getByRole('button', { name: 'Sign out' }).click();
      expect([await page.locator('table').count(), await stored()]).toEqual([0, null]);
      await textOf(page.getByRole('alert')).toContain('This browser has forgotten your session');
      net.a.resume();
      await textOf(page.getByRole('alert')).toBe('You have signed out.');
      expect(await status()).toBe(401);
    });

    test('says offline that the session is still open, and ends it once it can', async () => {
      const { page, status } = await signedIn();
      await page.context().setOffline(true);
      await page.getByRole('button', { name: 'Sign out' }).click();
      await textOf(page.getByRole('alert')).toContain('the gateway has not ended it');
      expect(await status()).toBe(200);
      await page.context().setOffline(false);
      await textOf(page.getByRole('alert')).toBe('You have signed out.');
      expect(await status()).toBe(401);
    });
  });

  test('a guest counts as a running task, and a drained idle peer has no CPUs in use', async () => {
    const words = ['submit', '--dir', net.b.dir, '--sites', 'a', '--needs', 'gate', '--', 'sh', '-c'];
    await intertie([...words, net.gate('guest')], { cwd: net.root });
    await net.c.client.drain({});
    const page = await open(await signInLink(net.a, ''));
    await tileOf(page, 'Tasks running').toEqual(['1 0 waiting', '1 guest']);
    await tileOf(page, 'CPUs in use here').toEqual(['1 of 1', '1 by guests']);
    net.open('guest');

    await tileOf(page, 'CPUs borrowed').toEqual(['0', '4 more free for us']);
    const peer = page.getByRole('link', { name: `${CHEMISTRY}, draining` });
    await textOf(peer.locator('.usage')).toBe('0/4');
    await page.getByRole('link', { name: 'All peers' }).click();
    await cellOf(page, CHEMISTRY, 'CPUs in use').toBe('0 of 4');
    await cellOf(page, CHEMISTRY, 'Free for us').toBe('0');
    expect(await net.ok(['peers'])).toMatch(new RegExp(`IN USE +ON OFFER.*\\n${CHEMISTRY} +4 +0 +0 `));
  });

  test("CPU-hours are those of `usage`, a removed peer's included, and each total says what it covers", async () => {
    await net.ended(await net.submit(`--sites ${PHYSICS} --cpus 4`, 'sleep 1'));
    await net.ok(['peers', 'remove', PHYSICS]);
    const hours = Object.fromEntries(
      (await net.json(['usage'])).map(({ peer, received }) => [peer, received.cpuHours]),
    );
    const rounded = (value) => String(Number(Number(value.toFixed(3)).toPrecision(2)));
    const scope = expect.stringMatching(/^all users, since .*\d{4}/);
    expect(hours[PHYSICS]).toBeGreaterThan(0.001);

    const page = await open(await signInLink(net.a, ''));
    const total = rounded(hours[PHYSICS] + (hours[CHEMISTRY] ?? 0));
    await tileOf(page, 'CPU-hours received').toEqual([expect.stringMatching(`^${total} `), scope]);
    await page.getByRole('link', { name: 'All peers' }).click();
    await textOf(card(page, 'Removed peers').locator('[data-label=Received]')).toBe(rounded(hours[PHYSICS]));
    await page.getByRole('link', { name: CHEMISTRY }).click();
    await tileOf(page, 'Files received').toEqual([expect.any(String), 'since this gateway last started']);

    const { client } = await newUser(net.a, 'newcomer');
    const plain = await open(await signInLink(net.a, 'peers', client));
    const removed = card(plain, 'Removed peers');
    await textOf(removed.locator('[data-label=Received]')).toBe(rounded(hours[PHYSICS]));
    await textOf(removed).not.toContain(PHYSICS);
  });
});
