import { beforeAll, describe, expect, inject, test } from 'vitest';
import { isChosen, runBothWays } from './compare.ts';
import { DOWNLOAD_PORT, TRAPS } from './traps.ts';

const JOBS = Object.entries(TRAPS)
  .map(([name, trap]) => ({ name, dir: `/home/ada/traps/${name}`, submit: '$SBATCH job.sh', ...trap }))
  .filter(isChosen);

async function prepareMachine(sites) {
  sites.write('root', '/srv/www/page', 'from the network\n');
  await sites.run(
    'root',
    `mkdir /srv/local /srv/no-node; ln -s /usr/bin/sbatch /srv/no-node
      python3 -m http.server -b 127.0.0.1 -d /srv/www ${DOWNLOAD_PORT} >/dev/null 2>&1 &`,
  );
}

async function prepareFiles(sites) {
  for (const { dir, script = '', setup, setupAsRoot } of JOBS) {
    sites.write('ada', `${dir}/job.sh`, `#!/bin/bash\n#SBATCH -c 2\n${script}\n`);
    if (setup) await sites.run('ada', setup, { cwd: dir });
    if (setupAsRoot) await sites.run('root', setupAsRoot, { cwd: dir });
  }
  await sites.run('ada', `intertie allow ~/traps /scratch/ada ~/miniforge3 --except '*.private'`);
}

describe.skipIf(!inject('travelSites'))('jobs that could go wrong in silence', () => {
  let [plain, ours] = [];

  beforeAll(async () => {
    ({ plain, ours } = await runBothWays(JOBS, { prepareMachine, prepareFiles }));
  }, 1_200_000);

  test('travel, or stay at home for the right reason', () => {
    const expected = JOBS.map(({ name, fate }) => [name, expect.stringMatching(`^${fate}( |$)`)]);
    expect(ours.fates).toEqual(Object.fromEntries(expected));
  });

  test('end in the same state', () => expect(ours.endings).toEqual(plain.endings));

  test('leave the same files, modes and logs', () => expect(ours.effects).toEqual(plain.effects));
});
