import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { REQUIREMENTS } from '../packages/conformance/src/index.ts';
import { intertie, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
beforeAll(() => net.up([2], { lease: '2s' }));
afterAll(() => net.down());

const leftovers = async () => [await net.a.client.peers(), await net.a.client.jobs()];
const findings = (stdout) => JSON.parse(stdout).map(({ id, verdict, detail }) => [id, verdict, detail]);

test('our gateway passes every requirement that has a case, and is left as it was', async () => {
  const cwd = scratch();
  const text = await net.ok(['conformance', '--junit', 'results.xml'], cwd);
  // A site with no sandbox does not advertise `mounts`, nor one with no strace `tracing`.
  const canRun = (id) =>
    id.startsWith('TRACE-')
      ? inject('sandboxed') && inject('tracing')
      : inject('sandboxed') || !/^MOUNT-[1-4]$/.test(id);
  const withCase = REQUIREMENTS.filter(({ id, kind }) => kind !== 'unchecked' && canRun(id)).map(
    ({ id }) => id,
  );
  expect(
    [...text.matchAll(/^passed +(\S+)/gm)].map(([, id]) => id),
    text,
  ).toEqual(withCase);
  expect(readFileSync(join(cwd, 'results.xml'), 'utf8')).toContain(
    `tests="${REQUIREMENTS.length}" failures="0" errors="0" skipped="${REQUIREMENTS.length - withCase.length}"`,
  );
  expect(await leftovers()).toEqual([[], []]);
});

test('an interrupted run clears up too, and every run is the same peer', async () => {
  const { child, done } = net.start(['conformance', '--only', 'LEASE-6,FILE', '--json']);
  await expect.poll(() => net.a.client.jobs()).toHaveLength(1);
  child.kill('SIGINT');
  const { code, stdout } = await done;
  expect([code, findings(stdout).at(-1)]).toEqual([
    130,
    ['FILE-10', 'not checked', 'the run was interrupted'],
  ]);
  expect(await leftovers()).toEqual([[], []]);
  expect(await net.a.client.outsiders()).toMatchObject([{ name: 'conformance', state: 'removed' }]);
});

test('what a site will not do is not checked, with the reason', async () => {
  await net.a.client.drain();
  const stdout = await net.ok([
    'conformance',
    '--only',
    'host-3,ORIGIN-4',
    '--submit',
    'echo no licence >&2',
    '--json',
  ]);
  await net.a.client.resume();
  expect(findings(stdout)).toEqual([
    ['HOST-3', 'not checked', expect.stringContaining('no-guests')],
    ['ORIGIN-4', 'not checked', expect.stringContaining('no licence')],
  ]);
});

test('an invitation serves one run, which without --submit tests only the host', async () => {
  const { token } = await net.a.client.invite(600_000);
  const words = ['conformance', '--invitation', token, '--only', 'HOST-3,ORIGIN-4', '--json'];
  expect(findings((await intertie(words)).stdout)).toEqual([
    ['HOST-3', 'passed', null],
    ['ORIGIN-4', 'not checked', expect.stringContaining('--submit')],
  ]);
  expect(await net.a.client.occupancy()).toMatchObject({ uncollected: 0 });
  expect(await intertie(words)).toMatchObject({ code: 1, stderr: expect.stringContaining('new invitation') });
});

test('a gateway that dies fails the next case, and the run ends', async () => {
  const { output, done } = net.start(['conformance', '--only', 'LEASE-1,TASK', '--timeout', '10s', '--json']);
  await expect.poll(() => output.stderr).toContain('Checking LEASE');
  await net.a.stop('SIGKILL');
  const { code, stdout, stderr } = await done;
  expect([code, stderr]).toEqual([1, expect.stringContaining('were not removed')]);
  expect(findings(stdout)).toContainEqual([
    'TASK-5',
    'not checked',
    expect.stringContaining('no link since'),
  ]);
});

test.each([
  [[], '--invitation'],
  [['--invitation', 'intertie1cut'], 'not a whole invitation'],
  [['--invitation', 'x', '--only', 'HOST-99'], 'No requirement is called HOST-99'],
])('%j is a usage error', async (words, message) => {
  expect(await intertie(['conformance', ...words])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});
