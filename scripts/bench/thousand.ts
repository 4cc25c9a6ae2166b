import type { Figures } from './support/figures.ts';
import { median, sum } from './support/measure.ts';
import { meanWait, replayText } from './support/simulator.ts';

const [MAX_GOSSIP_KB_PER_SECOND, MAX_CONNECTIONS] = [100, 64];

/** Adverts go at the daemon's own pace, which is sixty times the simulator's default. */
const SCENARIO = `
[network]
advert_interval = "1s"

[[site]]
name = "busy"
count = 300
cpus = 128
workload = { length = "2h", load = 2 }

[[site]]
name = "quiet"
count = 690
cpus = 128
workload = { length = "2h", load = 0.5 }

[[site]]
name = "sweeper"
count = 10
cpus = 32
sweep = { tasks = 2000, runtime = "10m", at = "30m" }
`;

export async function thousand(figures: Figures): Promise<void> {
  const { took, megabytes, report } = await replayText(SCENARIO);
  const gossip = report.sites.map(({ network }) => network?.peakGossipBytesPerSecond ?? Number.NaN);
  const connections = report.sites.map(({ network }) => network?.mostConnections ?? Number.NaN);
  figures.add('gateways', report.sites.length);
  figures.add('jobs', report.jobs);
  figures.add('of which forwarded', report.forwarded);
  figures.add("gossip in the median gateway's busiest minute, kB/s", median(gossip) / 1000);
  figures.add("in any gateway's", Math.max(...gossip) / 1000, { atMost: MAX_GOSSIP_KB_PER_SECOND });
  figures.add('its share of the limit', Math.max(...gossip) / 1000 / MAX_GOSSIP_KB_PER_SECOND);
  figures.add('most connections of the median gateway', median(connections));
  figures.add('of any gateway', Math.max(...connections), { atMost: MAX_CONNECTIONS });
  const ownJobs = report.sites.filter(({ name }) => !name.startsWith('sweeper'));
  const waited = sum(ownJobs.map((site) => site.jobs * meanWait(site)));
  const waitedAlone = sum(ownJobs.map(({ alone }) => alone.jobs * meanWait(alone)));
  figures.add('mean wait, s', meanWait(report));
  figures.add('over that of isolated sites', meanWait(report) / meanWait(report.alone), {
    atMost: 1,
  });
  figures.add('leaving out the sweeps', waited / waitedAlone, {
    atMost: 1,
  });
  figures.add('seconds to simulate', took);
  figures.add('MB', megabytes);
}
