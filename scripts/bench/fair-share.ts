import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, endpointOf } from '@intertie/api';
import { withTestnet } from '../support/testnet.ts';
import { around, record } from './support/record.ts';

const TICKETS = { ada: 300, bob: 100 };
const [CPUS, SINGLE_JOBS, ARRAY_TASKS, SECONDS, TOLERANCE] = [4, 500, 1_000, 90, 0.05];

/** Each task prints when it began and ended, so that the gateway's own figures are not relied on. */
const timedSleep = (seconds: number): string[] => ['sh', '-c', `date +%s.%N; sleep ${seconds}; date +%s.%N`];

/** The user ada has one array of short tasks. The user bob came first, and has many jobs of longer ones. */
export function fairShare(): Promise<void> {
  return withTestnet([CPUS], async ({ intertie, reconfigure, sites: [site] }) => {
    const tickets = `[tickets]\nusers = { ada = ${TICKETS.ada}, bob = ${TICKETS.bob} }`;
    await reconfigure((toml) => toml.replace('[tickets]', tickets));
    const clientOf = async (user: string): Promise<Client> =>
      new Client({ ...endpointOf(site.dir), token: await intertie('users', 'add', user) });
    const [ada, bob] = [await clientOf('ada'), await clientOf('bob')];

    const jobs: string[] = [];
    while (jobs.length < SINGLE_JOBS) jobs.push((await bob.submit({ command: timedSleep(1.3) })).id);
    const array = await ada.submit({ command: timedSleep(0.7), indices: [[0, ARRAY_TASKS - 1, 1]] });
    const from = Date.now() / 1000;
    await sleep(1000 * (SECONDS + 3));

    const cpuSeconds = async (user: Client, id: string, index: number): Promise<number> => {
      const log = await user.log(id, index, 'stdout');
      const [began = 0, ended] = (await text(log.content)).split('\n').map(Number);
      return ended ? Math.max(0, Math.min(ended, from + SECONDS) - Math.max(began, from)) : 0;
    };
    const used = { ada: 0, bob: 0 };
    for (let index = 0; index < ARRAY_TASKS; index++) used.ada += await cpuSeconds(ada, array.id, index);
    for (const id of jobs) used.bob += await cpuSeconds(bob, id, 0);
    record("ada's CPU-seconds", used.ada);
    record("bob's", used.bob);
    record('their ratio', used.ada / used.bob, around(TICKETS.ada / TICKETS.bob, TOLERANCE));
  });
}
