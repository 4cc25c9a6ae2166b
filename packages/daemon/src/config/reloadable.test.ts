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

test('a reload changes who may use a tag, but not its paths', () => {
  const tags = (text) => parseConfig(`name = "a"\n[tags]\n${text}`, 'file');
  const running = tags('"m/1".paths = ["/opt/m"]\napps.paths = ["/sw"]\nx.paths = ["/sw/x"]');
  applyReloadable(running, tags('"m/1" = { paths = ["/opt/n"], partners = [] }'));
  expect(running.tags['m/1']).toMatchObject({ paths: ['/opt/m'], partners: [] });
  // The running daemon would go on showing /sw, and with it /sw/x.
  const narrowed = tags('apps.paths = ["/sw/free"]\nx = { paths = ["/sw/x"], partners = [] }');
  expect(() => applyReloadable(running, narrowed)).toThrow('Restart the daemon');
});
