import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { loadScenario } from '../scenario/scenario.ts';

/** Writes files that last as long as the test, and returns the path of the first. */
export function written(files) {
  const dir = mkdtempSync(join(tmpdir(), 'intertie-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  return join(dir, Object.keys(files)[0]);
}

/** Jobs are [submit, runtime, cpus, limit, user, partition], with times in seconds. */
export function swf(jobs) {
  const row = ([submit, runtime, cpus, limit, user = 1, partition = -1], at) =>
    [at + 1, submit, -1, runtime, cpus, -1, -1, -1, limit, -1, 1, user, -1, -1, -1, partition, -1, -1].join(
      ' ',
    );
  return `${jobs.map(row).join('\n')}\n`;
}

/** Each site is [its settings as TOML, its jobs]. */
export function scenarioOf(sites, network = '') {
  const entries = Object.entries(sites);
  const tables = entries.map(
    ([name, [settings, jobs]]) =>
      `[[site]]\nname = "${name}"\n${jobs ? `trace = "${name}.swf"\n` : ''}${settings}`,
  );
  const logs = entries.flatMap(([name, [, jobs]]) => (jobs ? [[`${name}.swf`, swf(jobs)]] : []));
  return loadScenario(
    written({ 'test.toml': `[network]\n${network}\n${tables.join('\n')}`, ...Object.fromEntries(logs) }),
  );
}
