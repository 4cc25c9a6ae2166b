// What a waiting user is told, by the command and by the page. The core's tests cover which reason and which figure.
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';
import { card, signInLink, textOf, useChromium } from './support/pages.ts';

const net = new Federation();
const edit = (text, name) => (name === 'b' ? `${text}[tags.rare]\npaths = []\n` : text);
beforeAll(() => net.up([1, 2], { edit }));
afterAll(() => net.down());

/** A job that runs until the test is over. */
async function endless(options, script = '') {
  const id = await net.submit(options, `${script}sleep 600`);
  onTestFinished(() => net.a.client.cancel(id));
  return id;
}

async function modular() {
  const modules = '[modules.one]\ncommand = "sleep 600"\n[modules.two]\ncommand = "true"\nafter = "one"\n';
  const id = (await net.ok(['submit', 'job.toml'], scratch({ 'job.toml': modules }))).trim();
  onTestFinished(() => net.a.client.cancel(id));
  await net.running(id, 1);
  return id;
}

describe('the command', () => {
  test("names an array's limit, and no decision about another task", async () => {
    const id = await endless('--array 1-12%2');
    await net.running(id, 2);
    const reason = 'held back, because the job runs at most 2 tasks at once.\n';
    expect(await net.ok(['explain', id, '--task', '10'])).toBe(
      `Task 10 of job ${id}: waiting. It is ${reason}`,
    );
    expect(await net.ok(['status', id])).toMatch(`10 tasks are ${reason}`);
    expect((await net.run(['wait', id, '--timeout', '1ms'])).stdout).toMatch(`10 tasks are ${reason}`);
    expect((await net.tasks(id))[0].runtimeMs).toBeGreaterThan(0);
  });

  test('gives one account of a task that is queued at home, and counts the wait for --after', async () => {
    const ahead = await endless('--array 1-3 --time 1h');
    await net.running(ahead, 3);
    const id = await endless('');
    expect(await net.ok(['explain', id])).toBe(
      `Task 0 of job ${id}: waiting. It is queued at a, whose CPUs are busy.\n   b has no free slot that fits\n`,
    );
    const after = JSON.parse(await net.ok(['estimate', '--json', '--after', ahead, '--', 'true']));
    expect(after.lateMs).toBeGreaterThan(1_800_000);
  });
});

describe.skipIf(!inject('chromium'))('the page', () => {
  const open = useChromium();

  test("gives each module's time left, and links to what a module waits for", async () => {
    const id = await modular();
    const page = await open(await signInLink(net.a, `jobs/${id}`));
    await textOf(card(page, 'Progress')).toMatch(/Should end in\d.* to \d/);
    await textOf(card(page, 'Modules').locator('tbody tr').last()).toMatch(/\d (s|ms|min) to \d/);
    await page.getByRole('link', { name: /two/ }).click();
    await textOf(card(page, 'Why it waits')).toMatch('It waits for module one.');
    await page.getByRole('link', { name: 'module one' }).click();
    await page.getByRole('heading', { name: 'Module one' }).waitFor();
  });

  test('opens a failed task on its stderr', async () => {
    const id = await net.submit('--local-only', 'echo broken >&2; false');
    await net.ended(id);
    const page = await open(await signInLink(net.a, `jobs/${id}/tasks/0`));
    await textOf(page.locator('.log')).toBe('broken\n');
  });
});

test('a site that is away is named, with the tag that another lacks, and its logs are not said to be empty', async () => {
  const running = await endless('--sites b --at-most-once', 'echo begun; ');
  await expect.poll(() => net.log(running, 0)).toBe('begun\n');
  await net.b.stop('SIGKILL');
  await expect.poll(() => net.ok(['status', running])).toMatch('It is at b, which is not connected.\n\n');
  expect(await net.run(['logs', running])).toMatchObject({
    stdout: '',
    stderr: 'Task 0: Site b is not connected, so the log cannot be read.\n',
  });

  const stranded = await endless('--needs rare');
  expect(await net.ok(['status', stranded])).toMatch(
    /no site can take it just now\.\n +b is not connected\n +a lacks the tag rare\n\n/,
  );
  expect((await net.run(['estimate', '--after', stranded, '--', 'true'])).stderr).toMatch(
    'cannot be estimated',
  );

  // That ends its attempts as a lease would, without the wait.
  await net.ok(['peers', 'remove', 'b']);
  expect(await net.ended(running)).toMatchObject([{ cause: 'host-silent', runtimeMs: null }]);
  expect((await net.a.client.log(running, 0, 'stdout')).problem).toMatch('stopped answering');
});
