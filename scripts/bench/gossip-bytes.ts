// The simulator's count of gossip, against the kernel's count of what real daemons receive under the same load.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { range, sum } from 'es-toolkit';
import { type Site, withTestnet } from '../support/testnet.ts';
import { clientOf, succeeded } from './support/client.ts';
import { seconds } from './support/measure.ts';
import { record } from './support/record.ts';
import { replay, withScenario } from './support/simulator.ts';

/** Each site runs its own jobs, one at a time, and advertises each start and each end. */
const [SITES, CPUS, JOBS, JOB_SECONDS, EVERY_SECONDS] = [20, 2, 12, 2, 4];
/** Two rounds of libp2p's pings. */
const IDLE_MS = 20_000;
/** Gossipsub announces a message for three more seconds. */
const ECHO_MS = 4_000;

interface Gossip {
  published: number;
  /** Received by one gateway, for each advert that any has published. */
  bytesEach: number;
}

async function simulatedGossip(): Promise<Gossip> {
  const site = (at: number): string =>
    `[[site]]\nname = "s${at}"\ncpus = ${CPUS}\ntrace = "jobs.swf"\ntakes_guests = false\n`;
  const row = (at: number): string =>
    `${at + 1} ${at * EVERY_SECONDS} -1 ${JOB_SECONDS} 1 -1 -1 1 60 -1 1 1 -1 -1 -1 -1 -1 -1\n`;
  const network = '[network]\nlatency = "1ms"\nadvert_interval = "200ms"\n';
  const { report } = await withScenario(network + range(SITES).map(site).join(''), (path, dir) => {
    writeFileSync(join(dir, 'jobs.swf'), range(JOBS).map(row).join(''));
    return replay(path);
  });
  const bytes = sum(report.sites.map(({ network }) => network?.gossipBytes ?? Number.NaN));
  const { published } = report.traffic;
  return { published, bytesEach: bytes / published / SITES };
}

/** TCP payload, on the connections between the daemons. */
function receivedBytes(ports: unknown[]): number {
  const filter = ports.flatMap((port) => [`sport = :${port}`, `dport = :${port}`]).join(' or ');
  const words = ['-tinH', 'state', 'established', `( ${filter} )`];
  const listing = execFileSync('ss', words, { encoding: 'utf8', maxBuffer: 2 ** 26 });
  return sum([...listing.matchAll(/bytes_received:(\d+)/g)].map(([, bytes]) => Number(bytes)));
}

function publishedBy({ dir }: Site): number {
  return readFileSync(join(dir, 'daemon.log'), 'utf8').split('gossip was published').length - 1;
}

function realGossip(): Promise<Gossip> {
  return withTestnet(Array<number>(SITES).fill(CPUS), async ({ reconfigure, sites }) => {
    await reconfigure((toml) => `log_level = "debug"\n${toml}`);
    const infos = await Promise.all(sites.map((site) => clientOf(site).site()));
    const ports = infos.map(({ addresses }) => addresses[0]?.split('/').at(-1));
    const during = async (action: () => unknown): Promise<Record<'took' | 'bytes' | 'published', number>> => {
      const published = (): number => sum(sites.map(publishedBy));
      const before = { bytes: receivedBytes(ports), published: published() };
      const took = await seconds(action);
      return { took, bytes: receivedBytes(ports) - before.bytes, published: published() - before.published };
    };
    const work = async (site: Site): Promise<void> => {
      const client = clientOf(site);
      const job = { command: ['sleep', `${JOB_SECONDS}`], sites: [site.name] };
      for (let done = 0; done < JOBS; done++) {
        await succeeded(client, (await client.submit(job)).id);
        await sleep(1000 * (EVERY_SECONDS - JOB_SECONDS));
      }
    };
    await sleep(ECHO_MS);
    const busy = await during(() => Promise.all(sites.map(work)).then(() => sleep(ECHO_MS)));
    const idle = await during(() => sleep(IDLE_MS));
    // Pings come at the same rate in both, so they drop out of the difference.
    const beyondIdle = (figure: 'bytes' | 'published'): number =>
      busy[figure] - (idle[figure] * busy.took) / idle.took;
    return { published: busy.published, bytesEach: beyondIdle('bytes') / beyondIdle('published') / SITES };
  });
}

export async function gossipBytes(): Promise<void> {
  const [simulated, real] = [await simulatedGossip(), await realGossip()];
  record(`bytes that one of ${SITES} daemons receives for each advert published`, real.bytesEach);
  record('and a simulated gateway', simulated.bytesEach);
  record('simulated over real', simulated.bytesEach / real.bytesEach, { atLeast: 0.8, atMost: 1.25 });
  record('adverts that the daemons published', real.published);
  record('and the simulated gateways', simulated.published);
}
