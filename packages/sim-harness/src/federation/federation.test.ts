import { expect, test } from 'vitest';
import { runStudy } from '../report/studies.ts';
import { scenarioOf } from '../testing/files.ts';
import { LinkGraph } from '../world/link-graph.ts';

test('beyond 64 members, a sweep finds its hosts by gossip and stays within the bound on links', async () => {
  const scenario = await scenarioOf(
    {
      a: ['cpus = 1\nsweep = { tasks = 150, runtime = "5m" }'],
      idle: ['cpus = 1\ncount = 69'],
    },
    'advert_interval = "1s"',
  );
  const { report } = runStudy(scenario, { policy: 'intertie', seed: 1 });
  const [origin, ...hosts] = report.sites;
  expect(report.waitSeconds.mean).toBeLessThan(report.alone.waitSeconds.mean / 20);
  expect(origin.network.mostConnections).toBeGreaterThan(50);
  expect(origin.network.mostConnections).toBeLessThanOrEqual(64);
  expect(Math.max(...hosts.map(({ network }) => network.mostConnections))).toBeLessThan(32);
  // Each advert comes over several links, and with its signature is well over 200 bytes.
  for (const { network } of hosts)
    expect(network.gossipBytes / report.traffic.published).toBeGreaterThan(600);
});

test('gossip reaches only as far as the links do', () => {
  const graph = new LinkGraph();
  for (const [one, other] of ['ab', 'bc', 'cd']) graph.add(one, other);
  expect(graph.reachedFrom('a').size).toBe(4);
  graph.remove('b', 'c');
  expect([[...graph.reachedFrom('a')], [...graph.reachedFrom('d')]]).toEqual([
    ['a', 'b'],
    ['d', 'c'],
  ]);
});
