import { setTimeout as sleep } from 'node:timers/promises';
import { withTestnet } from '../support/testnet.ts';
import { median } from './support/measure.ts';
import { record } from './support/record.ts';
import { WatchedGateway } from './support/watched-gateway.ts';

const PEERS = 20;
/** The watch lasts about as long as it takes every site to repeat its advert once. */
const [SETTLE_SECONDS, WATCH_SECONDS] = [45, 105];

/** Every gateway of a full mesh is watched, with the settings that `init` gives. */
export function idle(): Promise<void> {
  return withTestnet(Array<number>(PEERS + 1).fill(1), async ({ reconfigure, sites }) => {
    await reconfigure((toml) => toml.replace(/^(lease|advert_interval) = .*$/gm, ''));
    const gateways = sites.map(({ dir }) => new WatchedGateway(dir));

    await sleep(1000 * SETTLE_SECONDS);
    const before = gateways.map(({ cpuSeconds }) => cpuSeconds);
    await sleep(1000 * WATCH_SECONDS);
    const percents = gateways.map(
      ({ cpuSeconds }, at) => (100 * (cpuSeconds - (before[at] ?? 0))) / WATCH_SECONDS,
    );
    const sizesMb = gateways.map(({ residentMb }) => residentMb);
    const views = await Promise.all(gateways.map(({ client }) => client.peers()));

    const connected = views.map((peers) => peers.filter((peer) => peer.connected).length);
    record('the fewest peers that a gateway has', Math.min(...connected), { atLeast: PEERS });
    record('the median gateway, resident MB', median(sizesMb));
    record('the largest', Math.max(...sizesMb), { atMost: 120 });
    record('the largest runner beside it', Math.max(...gateways.map(({ runnerMb }) => runnerMb)));
    record('the median gateway, % of a core', median(percents));
    record('the busiest', Math.max(...percents), { atMost: 1 });
  });
}
