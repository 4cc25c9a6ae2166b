// Starts or stops two private Slurm clusters: node scripts/slurm.mjs up|down DIR
import { join } from 'node:path';
import { tsImport } from 'tsx/esm/api';

const { SlurmCluster, slurmProblem } = await tsImport('./support/slurm-cluster.ts', import.meta.url);

const CPUS_BY_NODE = { one: [4], two: [2, 4] };

const [verb, dir] = process.argv.slice(2);
const problem =
  ['up', 'down'].includes(verb) && /^[\w./-]+$/.test(dir ?? '')
    ? await slurmProblem()
    : 'give up or down, and a directory with a plain name';
if (problem) {
  console.error(`slurm.mjs: ${problem}.`);
  process.exit(2);
}

for (const [name, cpus] of Object.entries(CPUS_BY_NODE)) {
  const cluster = new SlurmCluster(join(dir, name));
  if (verb === 'down') await cluster.down();
  else {
    await cluster.up(name, cpus);
    console.log(
      `Cluster ${name} has nodes of ${cpus.join(' and ')} CPUs. Its commands are in ${cluster.bin}.`,
    );
  }
}
