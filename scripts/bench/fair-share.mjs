import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withTestnet } from '../testnet.mjs';

const [CPUS, TICKETS, SINGLE_JOBS, SECONDS, TOLERANCE] = [4, { ada: 300, bob: 100 }, 500, 90, 0.05];
/** Each task prints when it began and ended, so that the gateway's own figures are not relied on. */
const timed = (seconds) => ['sh', '-c', `date +%s.%N; sleep ${seconds}; date +%s.%N`];

/** Ada has one array of short tasks. Bob, who came first, has many jobs of longer ones. */
export function fairShare() {
  return withTestnet([CPUS], async ({ intertie, root }) => {
    const [net, site] = [join(root, 'net'), join(root, 'net/a')];
    const tickets = `[tickets]\nusers = { ada = ${TICKETS.ada}, bob = ${TICKETS.bob} }`;
    const path = join(site, 'intertie.toml');
    writeFileSync(path, readFileSync(path, 'utf8').replace('[tickets]', tickets));
    for (const verb of ['down', 'up']) await intertie('testnet', verb, '--dir', net);

    const url = readFileSync(join(site, 'api.url'), 'utf8').trim();
    const clientOf = async (user) => {
      const headers = {
        authorization: `Bearer ${await intertie('users', 'add', user)}`,
        'content-type': 'application/json',
      };
      return (route, body) =>
        fetch(`${url}/v1${route}`, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) });
    };
    const [ada, bob] = [await clientOf('ada'), await clientOf('bob')];
    const submit = async (user, job) => (await (await user('/jobs', job)).json()).id;
    const bobs = [];
    for (let job = 0; job < SINGLE_JOBS; job++)
      bobs.push(`/jobs/${await submit(bob, { command: timed(1.3) })}/tasks/0`);
    const array = await submit(ada, { command: timed(0.7), indices: [[0, 999, 1]] });
    const adas = Array.from({ length: 1000 }, (_, index) => `/jobs/${array}/tasks/${index}`);
    const from = Date.now() / 1000;
    await sleep(1000 * (SECONDS + 3));

    const cpuSeconds = async (user, tasks) => {
      let sum = 0;
      for (const task of tasks) {
        const [began, ended] = (await (await user(`${task}/logs/stdout`)).text()).split('\n').map(Number);
        if (ended) sum += Math.max(0, Math.min(ended, from + SECONDS) - Math.max(began, from));
      }
      return sum;
    };
    const [hers, his] = [await cpuSeconds(ada, adas), await cpuSeconds(bob, bobs)];
    const off = hers / his / (TICKETS.ada / TICKETS.bob) - 1;
    return {
      figures: `${hers.toFixed(0)} and ${his.toFixed(0)} CPU-seconds, ${(hers / his).toFixed(2)} to 1`,
      missed: !(Math.abs(off) <= TOLERANCE) && 'the target is within 5% of 3 to 1',
    };
  });
}
