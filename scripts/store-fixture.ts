// Writes test/fixtures/store-FORMAT: a site of this build, killed in mid-work, and its answers to some commands.
// The fixture of a released format is never written again.
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { JobInfo, PeerInfo } from '@intertie/api';
import { withTestnet } from './support/testnet.ts';
import { until } from './support/until.ts';

const KEPT = ['admin.token', 'gateway.key', 'spool-owner', 'files', 'store'];
const NOT_DATA = ['LOCK', 'LOG', 'LOG.old'];
const ASKED = [
  ...['1', '2', '3', '4'].map((id) => `status ${id}`),
  'explain 1 --task 2',
  'users list',
  'peers pending',
  'usage',
];
const PIPELINE = `
[modules.make]
command = "echo made > part"
[modules.use]
command = "cat part part > whole"
after = "make"
`;

await withTestnet([2, 2, 1], async ({ intertie, testnet, reconfigure, dir, sites: [a, b] }) => {
  const json = async <Reply>(line: string): Promise<Reply> =>
    JSON.parse(await intertie(...line.split(' '), '--json'));
  const submit = (options: string, script: string): Promise<string> =>
    intertie('submit', ...options.split(' '), '--', 'sh', '-c', script);

  // The partners only dial out, or the fixture's test would dial whoever has their ports by then.
  await reconfigure((toml, { name }) =>
    name === 'a'
      ? toml.replace('# relay = false', 'relay = true')
      : toml.replace(/^listen = \[.*/m, 'listen = []'),
  );

  writeFileSync(join(dir, 'in'), 'input\n');
  writeFileSync(join(dir, 'pipeline.toml'), PIPELINE);
  const token = await intertie('users', 'add', 'alice');
  await submit('--array 1-4 --in in --sites b', '(cat in; echo {index}) > out-{index}; echo log {index}');
  await submit('--local-only --retries 1', 'exit 3');
  await intertie('cancel', await submit('--local-only', 'sleep 600'));
  await intertie('submit', 'pipeline.toml');
  await intertie('run', '--dir', b.dir, '--sites', 'a', '--', 'true');
  for (const id of ['1', '2', '3', '4']) await intertie('wait', id).catch(() => undefined);
  await intertie('peers', 'remove', 'c');

  await intertie('submit', '--dir', b.dir, '--sites', 'a', '--', 'sleep', '600');
  const awaited = await submit('--sites b', 'sleep 600');
  await until(
    async () =>
      (await json<PeerInfo[]>('peers'))[0]?.itsGuests === 1 &&
      (await json<JobInfo>(`status ${awaited}`)).state === 'running',
  );
  await intertie('drain', '--all');
  const waiting = await submit('--local-only --array 1-3 --in in', 'cat in > late-{index}');

  const said = Object.fromEntries(await Promise.all(ASKED.map(async (line) => [line, await json(line)])));
  await testnet('kill', 'a');
  const format = readFileSync(join(a.dir, 'store', 'FORMAT'), 'utf8').trim();
  const fixture = fileURLToPath(new URL(`../test/fixtures/store-${format}`, import.meta.url));
  if (existsSync(fixture))
    throw new Error(
      `${fixture} exists. If its format has never been released, delete it and run this again.`,
    );
  for (const name of KEPT) {
    const filter = (path: string): boolean => !NOT_DATA.includes(basename(path));
    cpSync(join(a.dir, name), join(fixture, 'site', name), { recursive: true, filter });
  }
  const expected = { token, awaited, waiting, said };
  writeFileSync(join(fixture, 'said.json'), `${JSON.stringify(expected, null, 2)}\n`);
  console.log(fixture);
});
