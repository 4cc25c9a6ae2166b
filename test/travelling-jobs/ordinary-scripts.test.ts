// Scripts as researchers write them travel unchanged, and leave what plain sbatch leaves.
import { cpSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { isChosen, runBothWays } from './compare.ts';

const PROJECTS = join(import.meta.dirname, 'projects');
const JOBS = readdirSync(PROJECTS, { recursive: true })
  .filter((path) => path.endsWith('.sbatch'))
  .map((path) => ({
    name: basename(path, '.sbatch'),
    dir: `/home/ada/projects/${dirname(path)}`,
    submit: `$SBATCH ${basename(path)}`,
  }))
  .filter(isChosen);

/** They call Slurm, start a container, or list a directory of PATH that may not leave. */
const STAY_AT_HOME = ['chain', 'own-directory', 'mpi', 'container', 'bigrams'];

async function prepareFiles(sites) {
  cpSync(PROJECTS, sites.outside('/home/ada/projects'), { recursive: true });
  await sites.run('root', 'chown -R ada: /home/ada/projects');
  await sites.run('ada', 'bash projects/setup.sh');
  await sites.run('ada', 'intertie allow ~/projects /scratch/ada ~/miniforge3 ~/R ~/.bashrc');
}

describe.skipIf(!inject('travelSites'))('ordinary scripts', () => {
  let [plain, ours] = [];

  beforeAll(async () => {
    ({ plain, ours } = await runBothWays(JOBS, { prepareFiles }));
  }, 1_200_000);

  test('succeed with plain sbatch', () => {
    const failed = Object.entries(plain.endings).filter(([, { JobState }]) => JobState !== 'COMPLETED');
    expect(failed).toEqual([]);
    expect(Object.keys(plain.endings).length).toBeGreaterThanOrEqual(JOBS.length);
  });

  test('travel on their first submission, but for a few that cannot', () => {
    const atHome = Object.entries(ours.fates).filter(([, fate]) => fate !== 'travelled');
    expect(atHome.filter(([name]) => !STAY_AT_HOME.includes(name))).toEqual([]);
  });

  test('end in the same state', () => expect(ours.endings).toEqual(plain.endings));

  test('leave the same files, modes and logs', () => expect(ours.effects).toEqual(plain.effects));
});
