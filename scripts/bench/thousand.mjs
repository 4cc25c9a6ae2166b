import { Findings } from './findings.mjs';
import { median } from './measure.mjs';
import { replayText } from './replay.mjs';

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

export async function thousand() {
  const { took, megabytes, report } = await replayText(SCENARIO);
  const each = (figure) => report.sites.map(({ network }) => network[figure]);
  const [gossip, connections] = [each('peakGossipBytesPerSecond'), each('mostConnections')];
  const findings = new Findings();
  findings.add('gateways', report.sites.length);
  findings.add('jobs', report.jobs);
  findings.add('of which forwarded', report.forwarded);
  findings.add("gossip in the median gateway's busiest minute, kB/s", median(gossip) / 1000);
  findings.add("in any gateway's", Math.max(...gossip) / 1000, { atMost: MAX_GOSSIP_KB_PER_SECOND });
  findings.add('its share of the limit', Math.max(...gossip) / 1000 / MAX_GOSSIP_KB_PER_SECOND);
  findings.add('most connections of the median gateway', median(connections));
  findings.add('of any gateway', Math.max(...connections), { atMost: MAX_CONNECTIONS });
  const ownJobs = report.sites.filter(({ name }) => !name.startsWith('sweeper'));
  const waited = (figuresOf) =>
    ownJobs.map(figuresOf).reduce((sum, { jobs, waitSeconds }) => sum + jobs * waitSeconds.mean, 0);
  findings.add('mean wait, s', report.waitSeconds.mean);
  findings.add('over that of isolated sites', report.waitSeconds.mean / report.alone.waitSeconds.mean, {
    atMost: 1,
  });
  findings.add('leaving out the sweeps', waited((site) => site) / waited(({ alone }) => alone), {
    atMost: 1,
  });
  findings.add('seconds to simulate', took);
  findings.add('MB', megabytes);
  return findings.result;
}
