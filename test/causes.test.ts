import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const net = new Federation();
const strict = (text) =>
  `${text.replace('[limits]', '[limits]\ntask_disk = "20M"\ntask_processes = 40')}\n[tags.broken]\nsetup = "echo no module >&2; false"\n` +
  '[tags.loud]\nsetup = "head -c 30000000 /dev/zero >&3"\n' +
  '[tags.greeting]\nsetup = "export GREETING=hello"\n';
beforeAll(() => net.up([1, 4], { edit: strict }));
afterAll(() => net.down());

const HOG = 'awk \'BEGIN { s = "x"; for (i = 0; i < 27; i++) s = s s; system("sleep 600") }\'';

test.each([
  ['completed', '--needs greeting', 'test "$GREETING" = hello', { state: 'succeeded', exitCode: 0 }],
  ['exit-code', '', 'exit 3', { exitCode: 3 }],
  ['signal', '', 'kill -SEGV $$', { detail: 'SIGSEGV' }],
  ['command-not-found', '', 'no-such-program', { exitCode: 127 }],
  ['not-executable', '--in data', './data', { exitCode: 126 }],
  ['time-limit', '--time 1s', 'trap "" TERM; sleep 600', { detail: 'the limit is 1 s' }],
  ['memory-limit', '--mem 50M', HOG, { detail: 'the limit is 50 MiB' }],
  [
    'disk-limit',
    '',
    'head -c 30000000 /dev/zero > "$TMPDIR/big"; sleep 600',
    { detail: 'the limit is 20 MiB' },
  ],
  ['disk-limit', '', 'truncate -s 1T sparse', { detail: expect.stringMatching('20 MiB') }],
  ['disk-limit', '', 'head -c 30000000 /dev/zero', {}],
  ['disk-limit', '', 'exec 5>big; rm big; head -c 30000000 /dev/zero >&5; sleep 600', {}],
  ['disk-limit', '--needs loud', 'sleep 600', {}],
  ['output-missing', '--out plots/**', 'true', {}],
  ['output-missing', '--in data --out data', 'true', {}],
  ['process-limit', '', 'for i in $(seq 60); do sleep 600 & done; wait', {}],
  [
    'output-missing',
    '--out result.csv',
    'touch other.csv',
    { exitCode: 0, detail: 'no new or changed file matches "result.csv"' },
  ],
  [
    'output-refused',
    '--out stolen',
    'ln -s /etc/passwd stolen',
    { detail: expect.stringMatching('"stolen" is a link') },
  ],
  ['output-refused', '--out pipe', 'mkfifo pipe', {}],
  ['setup-failed', '--needs broken', 'true', { detail: 'no module', attempts: 5 }],
])('%s: %s %s', async (cause, options, script, expected) => {
  const id = await net.submit(`--sites b ${options}`, script, scratch({ data: 'not a program' }));
  expect(await net.ended(id)).toMatchObject([{ state: 'failed', site: 'b', cause, ...expected }]);
  expect((await net.a.client.explain(id, 0)).advice).toMatch(/\w+\.$/);
});

test("a task's inputs do not count against its limit on disk", async () => {
  const dir = scratch({ large: Buffer.alloc(30_000_000, 1) });
  expect(await net.ended(await net.submit('--sites b --in large', 'sleep 3', dir))).toMatchObject([
    { state: 'succeeded' },
  ]);
});

test('a link that nobody asked for is left behind, and named', async () => {
  const id = await net.submit('--sites b', 'ln -s /etc outside; echo > kept');
  expect(await net.ended(id)).toMatchObject([
    { state: 'succeeded', detail: expect.stringMatching('"outside"') },
  ]);
  const { value: outputs } = await net.a.client.outputs(id).next();
  expect(outputs[0].files.map(({ path }) => path)).toEqual(['kept']);
});

test('what a task prints or names cannot steer the terminal through status', async () => {
  const id = await net.submit('--sites b --name \x1b[2Jname', 'ln -s x "$(printf "\\033[31m")"');
  await net.ended(id);
  for (const words of [['status', id], ['jobs'], ['explain', id]])
    expect(await net.ok(words)).not.toContain('\x1b');
});
