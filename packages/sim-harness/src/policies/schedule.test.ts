import { expect, test } from 'vitest';
import { attemptsCsv } from '../report/attempts-csv.ts';
import { loadScenario } from '../scenario/scenario.ts';
import { written } from '../testing/files.ts';
import { simulate } from './simulate.ts';

// Small, yet it has queues, inputs, deadlines, failures, a verified sweep and a site that comes and goes.
const FEDERATION = `
[[site]]
name = "busy"
cpus = 32
workload = { length = "3d", load = 0.95, users = 8 }

[[site]]
name = "slow"
cpus = 16
speed = 0.8
workload = { length = "3d", load = 0.7, users = 5 }
input_size = "200M"
deadline = [1.5, 6]

[[site]]
name = "verifying"
cpus = 4
sweep = { tasks = 60, runtime = "10m" }
verify = 0.99

[[site]]
name = "flaky"
cpus = 16
failure_rate = 0.3

[[site]]
name = "corrupting"
cpus = 8
wrong_results = 0.2

[[site]]
name = "visiting"
cpus = 32
joins_at = "1d"
leaves_at = "2d"
`;

// A change that is meant to move tasks rewrites the file with `vitest --update`. No other change may.
test('a small federation keeps its schedule for a fixed seed', async () => {
  const scenario = await loadScenario(written({ 'federation.toml': FEDERATION }));
  const replay = simulate(scenario, { policy: 'intertie', seed: 1 });
  await expect([...attemptsCsv(replay)].join('')).toMatchFileSnapshot('schedule.snapshot.csv');
});
