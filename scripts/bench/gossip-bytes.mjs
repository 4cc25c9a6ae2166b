// The simulator's count of gossip, against the kernel's count of what real daemons receive under the same load.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withTestnet } from '../testnet.mjs';
import { clientOf, succeeded } from './api.mjs';
import { Findings } from './findings.mjs';
import { seconds } from './measure.mjs';
import { replay, withFile } from './replay.mjs';

/** Each site runs its own jobs, one at a time, and tells of each start and each end. */
const [SITES, CPUS, JOBS, JOB_SECONDS, EVERY_SECONDS] = [20, 2, 12, 2, 4];
/** Two rounds of libp2p's pings. */
const IDLE_MS = 20_000;
/** Gossipsub announces a message for three more seconds. */
const ECHO_MS = 4_000;

async function simulatedGossip() {
  const site = (_, at) =>
    `[[site]]\nname = "s${at}"\ncpus = ${CPUS}\ntrace = "jobs.swf"\ntakes_guests = false\n`;
  const row = (_, at) =>
    `${at + 1} ${at * EVERY_SECONDS} -1 ${JOB_SECONDS} 1 -1 -1 1 60 -1 1 1 -1 -1 -1 -1 -1 -1\n`;
  const network = '[network]\nlatency = "1ms"\nadvert_interval = "200ms"\n';
  const { report } = await withFile(network + Array.from({ length: SITES }, site).join(''), (path, dir) => {
    writeFileSync(join(dir, 'jobs.swf'), Array.from({ length: JOBS }, row).join(''));
    return replay(path);
  });
  const bytes = report.sites.reduce((sum, { network }) => sum + network.gossipBytes, 0);
  const { published } = report.traffic;
  return { published, bytesEach: bytes / published / SITES };
}

/** TCP payload, on the connections between the daemons. */
function receivedBytes(ports) {
  const filter = ports.flatMap((port) => [`sport = :${port}`, `dport = :${port}`]).join(' or ');
  const listing = execFileSync('ss', ['-tinH', 'state', 'established', `( ${filter} )`], {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  return [...listing.matchAll(/bytes_received:(\d+)/g)].reduce((sum, [, bytes]) => sum + Number(bytes), 0);
}

function publishedBy({ dir }) {
  return readFileSync(join(dir, 'daemon.log'), 'utf8').split('gossip was published').length - 1;
}

function realGossip() {
  return withTestnet(Array(SITES).fill(CPUS), async ({ intertie, root, sites }) => {
    await intertie('testnet', 'down', '--dir', join(root, 'net'));
    for (const path of sites.map(({ dir }) => join(dir, 'intertie.toml')))
      writeFileSync(path, `log_level = "debug"\n${readFileSync(path, 'utf8')}`);
    await intertie('testnet', 'up', '--dir', join(root, 'net'));
    const clients = sites.map(clientOf);
    const infos = await Promise.all(clients.map((client) => client.site()));
    const ports = infos.map(({ addresses }) => addresses[0].split('/').at(-1));
    const during = async (action) => {
      const published = () => sites.reduce((sum, site) => sum + publishedBy(site), 0);
      const before = { bytes: receivedBytes(ports), published: published() };
      const took = await seconds(action);
      return { took, bytes: receivedBytes(ports) - before.bytes, published: published() - before.published };
    };
    const work = async (client, at) => {
      const job = { command: ['sleep', `${JOB_SECONDS}`], sites: [infos[at].name] };
      for (let done = 0; done < JOBS; done++) {
        await succeeded(client, await client.submit(job));
        await sleep(1000 * (EVERY_SECONDS - JOB_SECONDS));
      }
    };
    await sleep(ECHO_MS);
    const busy = await during(() => Promise.all(clients.map(work)).then(() => sleep(ECHO_MS)));
    const idle = await during(() => sleep(IDLE_MS));
    // Pings come at the same rate in both, so they drop out of the difference.
    const beyondIdle = (figure) => busy[figure] - (idle[figure] * busy.took) / idle.took;
    return { published: busy.published, bytesEach: beyondIdle('bytes') / beyondIdle('published') / SITES };
  });
}

export async function gossipBytes() {
  const [simulated, real] = [await simulatedGossip(), await realGossip()];
  const findings = new Findings();
  findings.add(`bytes that one of ${SITES} daemons receives for each advert published`, real.bytesEach);
  findings.add('and a simulated gateway', simulated.bytesEach);
  findings.add('simulated over real', simulated.bytesEach / real.bytesEach, { atLeast: 0.8, atMost: 1.25 });
  findings.add('adverts that the daemons published', real.published);
  findings.add('and the simulated gateways', simulated.published);
  return findings.result;
}
