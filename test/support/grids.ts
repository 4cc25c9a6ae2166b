import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, inject, vi } from 'vitest';
import { SlurmCluster } from '../../scripts/support/slurm-cluster.ts';
import { start } from './command.ts';
import { Federation } from './federation.ts';

const SLURM_SCRIPT = fileURLToPath(new URL('../../scripts/slurm.mjs', import.meta.url));

/** Site a has a Slurm cluster of one node, b one of two unequal nodes, and c a pool of three workers. */
export class Grids extends Federation {
  workers = [];

  /** `tags` is TOML for every site. */
  async up(tags) {
    this.machinesDir = mkdtempSync(join(tmpdir(), 'intertie-grids-'));
    execFileSync(process.execPath, [SLURM_SCRIPT, 'up', this.machinesDir]);
    [this.one, this.two] = ['one', 'two'].map((name) => new SlurmCluster(join(this.machinesDir, name)));
    const slurm = ({ bin }) => `[slurm]\nbin = "${bin}"\npoll = "2s"\nwindow = 20\nmpi_for_guests = true\n`;
    const edits = {
      a: (text) => text.replace('# kind = "process"', 'kind = "slurm"') + slurm(this.one),
      // The least protected that a site can be while it has a sandbox.
      b: (text) =>
        text
          .replace('# kind = "process"', 'kind = "slurm"')
          .replace('# network = false', 'network = true')
          .replace('# accept = true', 'span_nodes = true') + slurm(this.two),
      c: (text) => `${text.replace('# kind = "process"', 'kind = "pool"')}[pool]\nlease = "10s"\n`,
    };
    await super.up([1, 1, 1], { edit: (text, name) => edits[name](text) + tags });

    const { token } = await this.json(['invite', '--workers'], this.c);
    for (const name of ['w1', 'w2', 'w3']) {
      const words = [
        'worker',
        '--dir',
        join(this.machinesDir, name),
        '--name',
        name,
        '--cpus',
        '1',
        '--join',
        token,
      ];
      this.workers.push(start(inject('sandboxed') ? words : [...words, '--no-sandbox']));
    }
    const idleCpus = async () => (await this.a.client.peers()).map((peer) => peer.idleCpus);
    await vi.waitFor(async () => expect(await idleCpus()).toEqual([6, 3]), 60_000);
    return this;
  }

  async down() {
    for (const { child } of this.workers) child.kill();
    await Promise.all(this.workers.map(({ done }) => done));
    await this.testnet?.down();
    execFileSync(process.execPath, [SLURM_SCRIPT, 'down', this.machinesDir]);
    await super.down();
    rmSync(this.machinesDir, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** One line for each job that waits or runs. */
export async function queueOf(cluster, format = '%j') {
  return (await cluster.command('squeue', '-h', `-o${format}`)).split('\n').filter(Boolean);
}
