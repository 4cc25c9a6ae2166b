// Workflow engines find our command as `sbatch` and run unchanged. The queue stays blocked, so nothing runs at home.
import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, inject, test } from 'vitest';
import type { Ran } from '../../scripts/support/private-machine.ts';
import { TravelSites } from '../../scripts/support/travel-sites.ts';
import { until } from '../../scripts/support/until.ts';
import { explain } from './compare.ts';

/** As docs/users/sbatch.md gives it. */
const INSTALL = 'export PATH="$(dirname "$(readlink -f "$(command -v intertie)")")/bin:$PATH"\n';
const SLOWLY = { timeout: 120_000, interval: 1_000 };

describe.skipIf(!inject('travelSites')).concurrent('workflow engines', { timeout: 600_000 }, () => {
  const sites = new TravelSites(mkdtempSync(join(tmpdir(), 'intertie-test-')));

  beforeAll(async () => {
    await sites.up();
    await sites.blockQueue();
    for (const name of ['projects', 'workflows'])
      cpSync(join(import.meta.dirname, name), sites.outside(`/home/ada/${name}`), { recursive: true });
    await sites.run('root', 'chown -R ada: /home/ada/{projects,workflows}');
    sites.write('ada', '/home/ada/.profile', INSTALL);
    await sites.run(
      'ada',
      `set -e; mkdir -p /scratch/ada/{ref,reads,tables} corpus/texts; python3 make-data.py
      bwa index /scratch/ada/ref/genome.fa; intertie allow ~/workflows /scratch/ada ~/miniforge3`,
      { cwd: 'projects' },
    );
  }, 180_000);
  afterAll(() => sites.remove());

  const partsOf = async (id) => (await explain(sites, id)).parts;

  /** An engine would wait for ever for a job that stays at home, so this fails at once with the reason. */
  async function runEngine(cwd, command) {
    let ending: Ran | undefined;
    void sites.attempt('ada', command, { cwd }).then((ran) => (ending = ran));
    const hasEnded = async () => {
      for (const id of new Set((await sites.run('ada', 'squeue -h --me -o %F')).match(/\d+/g))) {
        const reason = (await partsOf(id)).find(({ state }) => state === 'home')?.reason;
        // Until sbatch has answered, nothing is recorded of a job.
        if (reason && reason.kind !== 'plain-sbatch') throw new Error(`${id}: ${JSON.stringify(reason)}`);
      }
      return ending !== undefined;
    };
    await until(hasEnded, { everyMs: 8_000, timeoutMs: 600_000 });
    return ending;
  }

  /** What `explain` says of each job or array of this name that has ended. */
  async function statesOf(name) {
    const ended = sites.completions().filter(({ Name }) => Name.startsWith(name));
    const ids = new Set(ended.map(({ JobId, ArrayJobId = JobId }) => ArrayJobId));
    return (await Promise.all([...ids].map(partsOf))).flat().map(({ state }) => state);
  }

  test('Snakemake runs dependent rules at a partner, and then finds nothing to do', async ({ expect }) => {
    const cwd = 'workflows/snakemake';
    const snakemake = await runEngine(cwd, 'snakemake --cluster sbatch --jobs 4');
    expect(snakemake.exitCode, snakemake.stderr).toBe(0);
    await expect.poll(() => statesOf('snakejob'), SLOWLY).toEqual(Array(3).fill('travelled'));
    // Each sample has 400 pairs of reads.
    expect(await sites.run('ada', 'cat results/counts.tsv', { cwd })).toBe('liver\t800\nkidney\t800');
    expect(await sites.run('ada', 'find . -name "*.bam" -o -path "*/incomplete/*"', { cwd })).toBe('');
    expect(await sites.run('ada', 'snakemake --dry-run 2>&1', { cwd })).toContain('Nothing to be done');
  });

  test('submitit gets the results and logs of a job and of an array', async ({ expect }) => {
    const python = '~/miniforge3/envs/analysis/bin/python';
    const sweep = await runEngine('workflows/submitit', `${python} sweep.py`);
    expect(sweep.stdout, sweep.stderr).toContain('norms 2.0 4.0 6.0');
    await expect.poll(() => statesOf('submitit'), SLOWLY).toEqual(['travelled', 'travelled']);
    const logged = await sites.run('ada', 'grep -h ^size workflows/submitit/logs/*/*_log.out');
    expect(logged).toBe('size 1\nsize 2\nsize 3');
  });
});
