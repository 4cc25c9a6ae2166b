import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withTestnet } from '../testnet.mjs';
import { Findings } from './findings.mjs';
import { WatchedGateway } from './gateway.mjs';
import { median } from './measure.mjs';

const PEERS = 20;
/** The second is about as long as the round in which every site repeats its advert. */
const [SETTLE_SECONDS, WATCH_SECONDS] = [45, 105];

/** Every gateway of a full mesh is watched, with the settings that `init` gives. */
export function idle() {
  return withTestnet(Array(PEERS + 1).fill(1), async ({ intertie, root, sites }) => {
    await intertie('testnet', 'down', '--dir', join(root, 'net'));
    for (const { dir } of sites) dropTestnetPace(join(dir, 'intertie.toml'));
    await intertie('testnet', 'up', '--dir', join(root, 'net'));
    const gateways = sites.map((site) => new WatchedGateway(site));

    await sleep(1000 * SETTLE_SECONDS);
    const before = gateways.map(({ cpuSeconds }) => cpuSeconds);
    await sleep(1000 * WATCH_SECONDS);
    const percents = gateways.map(({ cpuSeconds }, at) => (100 * (cpuSeconds - before[at])) / WATCH_SECONDS);
    const sizesMb = gateways.map(({ residentMb }) => residentMb);
    const views = await Promise.all(gateways.map(({ client }) => client.peers()));

    const findings = new Findings();
    const connected = views.map((peers) => peers.filter((peer) => peer.connected).length);
    findings.add('the fewest peers that a gateway has', Math.min(...connected), { atLeast: PEERS });
    findings.add('the median gateway, resident MB', median(sizesMb));
    findings.add('the largest', Math.max(...sizesMb), { atMost: 120 });
    findings.add('the largest runner beside it', Math.max(...gateways.map(({ runnerMb }) => runnerMb)));
    findings.add('the median gateway, % of a core', median(percents));
    findings.add('the busiest', Math.max(...percents), { atMost: 1 });
    return findings.result;
  });
}

function dropTestnetPace(path) {
  writeFileSync(path, readFileSync(path, 'utf8').replace(/^(lease|advert_interval) = .*$/gm, ''));
}
