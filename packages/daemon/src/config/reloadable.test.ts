import { expect, test } from 'vitest';
import { parseConfig } from './load.ts';
import { applyReloadable, differences } from './reloadable.ts';

test('a reload applies the keys that are marked, and leaves the others for a restart', () => {
  const before = parseConfig('name = "a"\nguests.cpus = 2', 'file');
  const fresh = parseConfig(
    `name = "b"
    pool.lease = "5m"
    tickets.users.ada = 1
    guests = { retention = "1d", span_nodes = true, each.cpus = 1 }
    quota.default = "1G"`,
    'file',
  );
  const running = { ...before };
  applyReloadable(running, fresh);
  expect(differences(before, running)).toEqual([
    'tickets.users',
    'guests.cpus',
    'guests.each',
    'quota.default',
  ]);
  expect(differences(running, fresh)).toEqual([
    'name',
    'pool.lease',
    'guests.span_nodes',
    'guests.retention',
  ]);
});
