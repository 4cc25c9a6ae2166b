// Each broken gateway meets the groups of cases that it should fail in.
// With INTERTIE_TEST_MATRIX=1 there are more of them, and each meets the whole suite.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@intertie/api';
import { expect, onTestFinished, test, vi } from 'vitest';
import { initSite } from '../packages/daemon/src/config/init.ts';
import { loadConfig } from '../packages/daemon/src/config/load.ts';
import { startDaemon } from '../packages/daemon/src/daemon.ts';
import { powerOff } from '../packages/execution/src/local/power-off.ts';
import { runnerPath, silent } from '../packages/files/src/testing/scratch.ts';
import { BROKEN_GATEWAYS, MORE_BROKEN_GATEWAYS } from './support/broken-gateways.ts';
import { INTERTIE, intertie, scratch } from './support/command.ts';

const IS_MATRIX = Boolean(process.env.INTERTIE_TEST_MATRIX);
const GATEWAYS = [...BROKEN_GATEWAYS, ...(IS_MATRIX ? MORE_BROKEN_GATEWAYS : [])];
const SUBMIT = `${INTERTIE.map((word) => `'${word}'`).join(' ')} run --platform any --needs "$CONFORMANCE_TAG" --in input.txt --out output.txt -- cp input.txt output.txt`;

async function startSite() {
  const siteDir = scratch();
  const pace = { lease: '2s', advertInterval: '100ms' };
  await initSite(siteDir, { name: 'broken', cpus: 2, listen: '127.0.0.1:0', isolation: 'none', ...pace });
  const config = await loadConfig(siteDir);
  const { stop } = await startDaemon({
    siteDir,
    config,
    runnerPath,
    log: silent,
    onHalted: expect.unreachable,
  });
  onTestFinished(() => stop().then(() => powerOff(siteDir)));
  const [url, token] = ['api.url', 'admin.token'].map((file) =>
    readFileSync(join(siteDir, file), 'utf8').trim(),
  );
  return { url, token };
}

test.each(GATEWAYS)('a gateway that %s fails %j, and nothing else', async (_, expected, plant) => {
  onTestFinished(() => void vi.restoreAllMocks());
  plant();
  const { url, token } = await startSite();
  const invitation = await new Client({ url, token }).invite(600_000);
  const only = IS_MATRIX ? [] : ['--only', expected.join().replace(/-\d+/g, '')];
  const { code, stdout, stderr } = await intertie(
    ['conformance', '--invitation', invitation.token, '--submit', SUBMIT, '--json', ...only],
    { env: { INTERTIE_URL: url, INTERTIE_TOKEN: token } },
  );
  expect(code, stderr).toBe(1);
  const failed = JSON.parse(stdout).filter(({ verdict }) => verdict === 'failed');
  expect(
    failed.map(({ id }) => id),
    JSON.stringify(failed, null, 2),
  ).toEqual(expected);
});
