import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { powerOff } from '../packages/execution/src/local/power-off.ts';
import { INTERTIE } from './support/command.ts';
import { Federation } from './support/federation.ts';
import {
  asFirstReleaseConfig,
  BUILD_TIMEOUT_MS,
  buildFirstRelease,
  FIRST_RELEASE,
} from './support/first-release.ts';

const net = new Federation();
beforeAll(() => net.up([1, 4]));
afterAll(() => net.down());

/** Site a is rolled back while b runs its tasks and is out of reach, and is then given a job under the same id. */
async function rollBackAndSubmit(partner, name) {
  const { a, b } = net;
  const snapshot = join(net.root, `snapshot-${name}`);
  await a.stop();
  cpSync(a.dir, snapshot, { recursive: true });
  await net.restart(a);
  const lost = await net.submit('--sites b --array 1-3 --needs gate', `${net.gate(name)}; echo old {index}`);
  await net.running(lost, 3);
  await Promise.all([a.stop('SIGKILL'), b.stop('SIGKILL')]);
  await powerOff(a.dir);
  net.open(name);
  rmSync(a.dir, { recursive: true });
  cpSync(snapshot, a.dir, { recursive: true });
  await net.restart(a);
  const id = await net.submit('--sites b --array 1-3', 'echo new {index}');
  await b.start(partner);

  await net.ended(id);
  expect([id, ...(await Promise.all([1, 2, 3].map((index) => net.log(id, index))))]).toEqual([
    lost,
    'new 1\n',
    'new 2\n',
    'new 3\n',
  ]);
  const findings = await net.json(['doctor']);
  return {
    log: readFileSync(join(a.dir, 'daemon.log'), 'utf8'),
    finding: findings.find(({ check }) => check === 'roll-back'),
  };
}

describe.runIf(inject('firstRelease'))('with a partner of the first release', () => {
  beforeAll(buildFirstRelease, BUILD_TIMEOUT_MS);

  test('a new job gets its own results, and the site says what its partner knows', async () => {
    await net.b.stop();
    const config = join(net.b.dir, 'intertie.toml');
    writeFileSync(config, asFirstReleaseConfig(readFileSync(config, 'utf8')));
    await net.b.start(FIRST_RELEASE);
    const { log, finding } = await rollBackAndSubmit(FIRST_RELEASE, 'first');
    expect(log).toMatch('as after a roll-back');
    expect(finding).toMatchObject({ verdict: 'warning', text: expect.stringMatching(/or b is wrong/) });
  });
});

test('a new job gets its own results, and the site proves the roll-back and suspends its users', async () => {
  await net.b.stop();
  await net.restart(net.b);
  await net.a.client.addUsers({ names: ['ada'] });
  const { log, finding } = await rollBackAndSubmit(INTERTIE, 'second');
  expect(log).toMatch('was rolled back to a snapshot');
  expect(finding.text).toMatch('as b showed');
  expect((await net.a.client.suspended()).users).toMatchObject([{ name: 'ada' }]);
});
