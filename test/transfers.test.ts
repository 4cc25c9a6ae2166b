import { randomBytes } from 'node:crypto';
import { readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

/** The delay keeps the link under 30 MB/s, so that this is fetched ahead of its task whatever speed is measured. */
const [REFERENCE_BYTES, DELAY] = [300_000_000, '150ms'];

const net = new Federation();
beforeAll(() => net.up([1, 1]));
afterAll(() => net.down());

test('an origin knows how much of a tree its host has, after a change, a restart and a loss', async () => {
  const dir = scratch({ reference: '', notes: 'one' });
  await net.ok(['testnet', 'slow', 'b', '--delay', DELAY, '--dir', join(net.root, 'net')]);
  // Zeros compress to nearly nothing, which keeps the test short.
  truncateSync(join(dir, 'reference'), REFERENCE_BYTES);
  const options = `--sites b --carry ${dir}`;
  const estimated = async () =>
    JSON.parse(await net.ok(['estimate', ...options.split(' '), '--json', '--', 'true'])).sites[0].transfer
      .bytes;
  const runAndExplain = async () => {
    const id = await net.submit(options, `test -s ${dir}/reference`);
    expect(await net.ended(id)).toMatchObject([{ state: 'succeeded', site: 'b', attempts: 1 }]);
    return net.ok(['explain', id]);
  };

  expect(await estimated()).toBe(REFERENCE_BYTES + 3);
  expect(await runAndExplain()).toMatch('has the data');

  writeFileSync(join(dir, 'notes'), 'two');
  expect(await runAndExplain()).toMatch(' 3 B in ');

  await net.a.stop('SIGKILL');
  await net.restart(net.a);
  await net.idle();
  expect(await estimated()).toBe(0);

  await net.b.stop('SIGKILL');
  const files = join(net.b.dir, 'files');
  for (const name of readdirSync(files).filter((each) => /^(cache-|trees)/.test(each)))
    rmSync(join(files, name), { recursive: true });
  await net.restart(net.b);
  // An origin that trusted its record would offer the task with these few bytes still to send.
  writeFileSync(join(dir, 'notes'), randomBytes(9));
  expect(await runAndExplain()).toMatch('has the data');
}, 300_000);
