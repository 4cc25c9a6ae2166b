import { sumBy } from 'es-toolkit';
import { median } from './support/measure.ts';
import { record } from './support/record.ts';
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

/** The gossip, the connections and the waits of a thousand simulated gateways. */
export async function thousand(): Promise<void> {
  const { took, megabytes, report } = await replayText(SCENARIO);
  const gossip = report.sites.map(({ network }) => network?.peakGossipBytesPerSecond ?? Number.NaN);
  const connections = report.sites.map(({ network }) => network?.mostConnections ?? Number.NaN);
  record('gateways', report.sites.length);
  record('jobs', report.jobs);
  record('of which forwarded', report.forwarded);
  record("gossip in the median gateway's busiest minute, kB/s", median(gossip) / 1000);
  record("in any gateway's", Math.max(...gossip) / 1000, { atMost: MAX_GOSSIP_KB_PER_SECOND });
  record('its share of the limit', Math.max(...gossip) / 1000 / MAX_GOSSIP_KB_PER_SECOND);
  record('most connections of the median gateway', median(connections));
  record('of any gateway', Math.max(...connections), { atMost: MAX_CONNECTIONS });
  const ownJobs = report.sites.filter(({ name }) => !name.startsWith('sweeper'));
  const waited = sumBy(ownJobs, (site) => site.jobs * meanWait(site));
  const waitedAlone = sumBy(ownJobs, ({ alone }) => alone.jobs * meanWait(alone));
  record('mean wait, s', meanWait(report));
  record('over that of isolated sites', meanWait(report) / meanWait(report.alone), { atMost: 1 });
  record('leaving out the sweeps', waited / waitedAlone, { atMost: 1 });
  record('seconds to simulate', took);
  record('MB', megabytes);
}
