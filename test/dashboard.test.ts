import { Client, endpointOf } from '@intertie/api';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { intertie } from './support/command.ts';
import { Federation } from './support/federation.ts';
import { card, signInLink, textOf, useChromium } from './support/pages.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const net = new Federation();
let origin: string;

beforeAll(async () => {
  await net.up([1, 2]);
  origin = endpointOf(net.a.dir).url;
});
afterAll(() => net.down());

function clientWith(token) {
  return new Client(() => ({ url: origin, token }));
}

function exchange(code) {
  const headers = { 'content-type': 'application/json' };
  return fetch(`${origin}/v1/dashboard/session`, { method: 'POST', headers, body: JSON.stringify({ code }) });
}

/** Returns what gives the status of a request made in a new session. */
async function sessionOf(client) {
  const { secret } = await (await exchange((await client.signInCode()).code)).json();
  return async (method, path) =>
    (await fetch(`${origin}/v1/${path}`, { method, headers: { authorization: `Session ${secret}` } })).status;
}

describe('a session', () => {
  test('comes from a code that works once, and that is no token', async () => {
    const { code } = await net.a.client.signInCode();
    await expect(clientWith(code).site()).rejects.toMatchObject({ status: 401 });
    const first = await exchange(code);
    expect([first.status, first.headers.get('set-cookie')]).toEqual([200, null]);
    expect((await exchange(code)).status).toBe(401);
  });

  test("can only read what the page shows, even the administrator's, and ends on signing out", async () => {
    const status = await sessionOf(net.a.client);
    expect(await status('GET', 'peers')).toBe(200);
    for (const request of ['GET users', 'POST jobs', 'POST jobs/1/cancel', 'POST dashboard/codes'])
      expect(await status(...request.split(' ')), request).toBe(403);
    await status('DELETE', 'dashboard/session');
    expect(await status('GET', 'peers')).toBe(401);
  });

  test.each(['addUser', 'removeUser'])('dies with its token, on %s', async (change) => {
    const status = await sessionOf(clientWith((await net.a.client.addUser('bob')).token));
    expect(await status('GET', 'site')).toBe(200);
    await net.a.client[change]('bob');
    expect(await status('GET', 'site')).toBe(401);
  });
});

describe.skipIf(!inject('chromium'))('the page', () => {
  const open = useChromium();
  const linkTo = (view, client) => signInLink(net.a, view, client);

  test('signs in by the printed link, follows work to a peer, and goes down to a log and a reason', async () => {
    const link = (await net.ok(['dashboard'])).trim();
    expect(link).not.toContain(endpointOf(net.a.dir).token);
    const page = await open(link);
    await page.getByText('No jobs yet').waitFor();
    expect(page.url()).toBe(`${origin}/#/`);

    const script = `echo begun {index}; ${net.gate('sweep')}; echo ended {index}`;
    const id = await net.submit('--name sweep --array 1-5 --sites b --needs gate', script);
    await page.getByRole('link', { name: 'b, connected: 2 tasks of ours there' }).waitFor();
    await textOf(card(page, 'Queue')).toContain('Waiting 3');
    await textOf(card(page, 'CPUs in use')).toContain('Ours at peers 2');

    await page.getByRole('link', { name: `${id} sweep` }).click();
    await page.getByRole('link', { name: 'Running 2' }).click();
    await expect.poll(() => card(page, 'Tasks').locator('tbody tr').count()).toBe(2);
    await page.getByRole('link', { name: 'Task 1' }).click();
    await textOf(page.locator('.log')).toBe('begun 1\n');
    net.open('sweep');
    await textOf(page.locator('.log')).toBe('begun 1\nended 1\n');
    await textOf(card(page, 'Attempt 1')).toMatch(
      /Placed at b, because no other site.*a is not among the sites/,
    );

    await net.ended(id);
    await page.goto(`${origin}/#/predictions`);
    await page.reload();
    await page.getByRole('img', { name: /^Of 5 tasks/ }).waitFor();
    await page.goto(`${origin}/#/peers/b`);
    await textOf(card(page, 'Reputation')).toMatch(/finishes tasks\d+%5 yes, 0 no/);
  });

  test('works by keyboard, with the focus always visible, in a job of 100,000 tasks', async () => {
    const id = await net.submit(
      '--name large --array 1-100000%1 --local-only --needs gate',
      net.gate('never'),
    );
    onTestFinished(() => net.a.client.cancel(id));
    const page = await open(await linkTo(''));
    const focused = page.locator(':focus');
    async function tabTo(target) {
      await target.waitFor();
      for (let presses = 0; (await target.and(focused).count()) === 0; presses++) {
        expect(presses).toBeLessThan(30);
        await page.keyboard.press('Tab');
        const isMarked = await page.evaluate(() => {
          const halo = document.activeElement.querySelector(':scope > g > .halo');
          return halo
            ? getComputedStyle(halo).stroke !== 'none'
            : getComputedStyle(document.activeElement).outlineStyle !== 'none';
        });
        expect(isMarked).toBe(true);
      }
    }

    const chart = page.getByRole('slider', { name: 'Waiting tasks over time' });
    await tabTo(chart);
    await page.keyboard.press('Home');
    await expect.poll(() => chart.getAttribute('aria-valuenow')).toBe('0');

    await tabTo(page.getByRole('link', { name: `${id} large` }));
    await page.keyboard.press('Enter');
    await tabTo(page.getByRole('link', { name: 'Last' }));
    await page.keyboard.press('Enter');
    await tabTo(page.getByRole('link', { name: 'Task 99951' }));
    expect(await card(page, 'Tasks').locator('tbody tr').count()).toBe(50);
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await textOf(page.locator('h1')).toBe('Task 99952');
  });

  test('shows a name, a command and a log as text, whatever they hold', async () => {
    const script = `printf '%s\\033[31m\\342\\200\\256\\n' '${MARKUP}' >&2; exit {index}`;
    const id = (
      await net.ok(['submit', '--name', MARKUP, '--array', '0-1', '--local-only', '--', 'sh', '-c', script])
    ).trim();
    await net.ended(id);
    const page = await open(await linkTo('jobs'));
    const hasNoImage = async () => expect(await page.locator('main img').count()).toBe(0);

    await textOf(page.locator('td code').first()).toContain(MARKUP);
    await hasNoImage();
    await page.getByRole('link', { name: `${id} ${MARKUP}` }).click();
    await textOf(page.locator('h1')).toBe(`Job ${id}: ${MARKUP}`);
    await hasNoImage();
    await page.getByRole('link', { name: 'Failed 1' }).click();
    await expect.poll(() => card(page, 'Tasks').locator('tbody a').allTextContents()).toEqual(['1']);
    await page.getByRole('link', { name: 'Task 1' }).click();
    await page.getByRole('link', { name: 'stderr' }).click();
    await textOf(page.locator('.log')).toBe(`${MARKUP}\ufffd\n`);
    await hasNoImage();
  });

  test('names twelve of 200 peers at most, and shows what a peer says as text', async () => {
    const [real] = await net.a.client.peers();
    const hostile = {
      name: MARKUP,
      relay: MARKUP,
      problem: MARKUP,
      tags: [MARKUP],
      draining: true,
      outOfDate: true,
      lacks: [MARKUP],
      ourTasks: 7,
    };
    const json = Array.from({ length: 200 }, (_, at) => ({
      ...real,
      peerId: `${at}`,
      name: `site-${at}`,
      ...(at === 150 && hostile),
    }));
    const page = await open(origin);
    await page.route('**/v1/peers', (route) => route.fulfill({ json }));
    await page.goto(await linkTo(''));

    const peer = page.getByRole('link', {
      name: `${MARKUP}, draining through ${MARKUP}, out of date: 7 tasks`,
    });
    await peer.waitFor();
    expect(await page.locator('.map a').count()).toBe(200);
    expect(await page.locator('.map a.node').count()).toBeLessThanOrEqual(12);
    await peer.press('Enter');
    await textOf(page.locator('h1')).toBe(MARKUP);
    await textOf(page.locator('main')).toContain(`It could not be reached: ${MARKUP}`);
    await textOf(page.locator('.heading')).toContain('draining out of date');
    expect(await page.locator('main img').count()).toBe(0);
  });

  test('says of a suspended peer how to let it back in', async () => {
    const json = (await net.a.client.peers()).map((peer) => ({ ...peer, connected: false, suspended: true }));
    const page = await open(origin);
    await page.route('**/v1/peers', (route) => route.fulfill({ json }));
    await page.goto(await linkTo(''));
    await page.getByRole('link', { name: 'b, suspended' }).press('Enter');
    await textOf(page.locator('.notice code')).toBe('intertie confirm --partners b');
  });

  test('is held by its policy to its own files, and to making no markup', async () => {
    const page = await open(origin, /TrustedHTML/);
    await page.getByRole('heading', { name: 'Sign in' }).waitFor();
    expect((await fetch(origin)).headers.get('content-security-policy')).toMatch(
      /^default-src 'none'; script-src 'self';/,
    );
    await expect(
      page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<b></b>')),
    ).rejects.toThrow('TrustedHTML');
  });

  test('shows a user only their own jobs, and signs them out when their token is revoked', async () => {
    const others = await net.submit('--local-only', 'true');
    const { token } = await net.a.client.addUser('alice');
    const env = { INTERTIE_URL: origin, INTERTIE_TOKEN: token };
    const own = (await intertie(['submit', '--name', 'mine', '--', 'true'], { env })).stdout.trim();
    await Promise.all([net.ended(others), net.ended(own)]);
    const link = await linkTo('', clientWith(token));
    const page = await open(link, /status of 40[14]/);

    await page.getByRole('img', { name: /^Of 1 task,/ }).waitFor();
    await expect.poll(() => page.locator('tbody a').allTextContents()).toEqual([`${own} mine`]);
    const status = await sessionOf(clientWith(token));
    for (const route of ['predictions', 'task-search?state=failed'])
      expect([
        await status('GET', `jobs/${own}/${route}`),
        await status('GET', `jobs/${others}/${route}`),
      ]).toEqual([200, 404]);
    await page.goto(`${origin}/#/jobs/${others}`);
    await page.getByText(`no job "${others}" of yours`).waitFor();

    await net.a.client.removeUser('alice');
    await textOf(page.getByRole('alert')).toBe('Your session has ended.');
    await page.goto(link);
    await textOf(page.getByRole('alert')).toBe('That link has been used, or has expired.');
  });

  test('names a drain of all tasks, and notices that a finished job has been removed', async () => {
    const { client } = net.a;
    const id = await net.submit('--name fleeting --local-only', 'true');
    await net.ended(id);
    const page = await open(await linkTo(`jobs/${id}`), /status of 410/);
    await page.getByRole('heading', { name: /fleeting/ }).waitFor();
    await client.drain({ all: true });
    await expect.poll(async () => (await client.remove({ jobs: [id] })).removed).toEqual([id]);
    await page.getByText(`Job ${id} has been removed`).waitFor();
    await page.getByText('This site is draining, and starts no tasks.').waitFor();
    await client.resume();
  });

  test('says so when the daemon is down, and keeps what it last showed', async () => {
    const page = await open(await linkTo('peers'), /net::ERR_/);
    await page.getByRole('link', { name: 'b', exact: true }).waitFor();
    await net.a.stop();
    await textOf(page.getByRole('alert')).toContain('The gateway does not answer');
    expect(await page.locator('tbody a').allTextContents()).toEqual(['b']);
  });
});
