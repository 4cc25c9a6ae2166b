import { sum } from 'es-toolkit';
import { withTestnet } from '../support/testnet.ts';
import { medianOf, seconds } from './support/measure.ts';
import { record } from './support/record.ts';

const CPUS = [1, 4, 4];
const [TASKS, TASK_SECONDS, RUNS] = [200, 0.5, 3];

/** From the start of `submit` to the end of `wait`, each time on a testnet that has learned nothing. */
export async function sweep(): Promise<void> {
  const job = ['--array', `1-${TASKS}`, '--', 'sleep', `${TASK_SECONDS}`];
  const took = await medianOf(RUNS, () =>
    withTestnet(CPUS, ({ intertie }) =>
      seconds(async () => intertie('wait', await intertie('submit', ...job))),
    ),
  );
  record('seconds', took);
  record('times the ideal', took / ((TASKS * TASK_SECONDS) / sum(CPUS)), { atMost: 1.5 });
}
