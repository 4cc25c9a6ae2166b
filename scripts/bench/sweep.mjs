import { withTestnet } from '../testnet.mjs';
import { median, seconds } from './measure.mjs';

const [CPUS, TASKS, TASK_SECONDS, RUNS, TARGET] = [[1, 4, 4], 200, 0.5, 3, 1.5];

/** From the start of `submit` to the end of `wait`, each time on a testnet that has learned nothing. */
export async function sweep() {
  const runs = [];
  for (let run = 0; run < RUNS; run++) {
    await withTestnet(CPUS, async ({ intertie }) => {
      const submit = () => intertie('submit', '--array', `1-${TASKS}`, '--', 'sleep', String(TASK_SECONDS));
      const took = await seconds(async () => intertie('wait', await submit()));
      runs.push({ took, sites: JSON.parse(await intertie('jobs', '--json'))[0].sites });
    });
  }
  const took = median(runs.map((run) => run.took));
  const ratio = took / ((TASKS * TASK_SECONDS) / CPUS.reduce((sum, cpus) => sum + cpus));
  const { sites } = runs.find((run) => run.took === took);
  return {
    figures: `${took.toFixed(1)} s, ${ratio.toFixed(2)} times the ideal, on ${JSON.stringify(sites)}`,
    missed: ratio > TARGET && `the target is ${TARGET}`,
  };
}
