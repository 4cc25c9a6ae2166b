import { createHash } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Federation } from './support/federation.ts';

const YEARS_MS = 1_000 * 86_400_000;

test('a start with a clock that is years ahead removes no result, upload or audit entry', async () => {
  const net = new Federation();
  onTestFinished(() => net.down());
  const { a, testnet } = await net.up([1]);
  const id = await net.submit('', 'echo precious');
  await net.ended(id);
  const upload = { hash: createHash('sha256').update('x').digest('hex'), bytes: 1 };
  await a.client.missing([upload]);
  await a.client.upload(upload, [Buffer.from('x')]);

  await a.stop();
  // A round of retention ends with the sweep of files, which removes this one.
  const stray = join(a.dir, 'files/user-admin', '0'.repeat(64));
  writeFileSync(stray, '');
  await testnet.impose({ kind: 'site', site: 'a', set: { skewMs: YEARS_MS } });
  await net.restart(a);
  await expect.poll(() => existsSync(stray)).toBe(false);

  expect(await net.log(id, 0)).toBe('precious\n');
  expect((await a.client.audit()).items).toHaveLength(1);
  expect(existsSync(join(a.dir, 'files/user-admin', upload.hash))).toBe(true);
});
