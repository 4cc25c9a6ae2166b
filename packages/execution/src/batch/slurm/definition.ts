import { UserError } from '@intertie/common';
import type { BackendDefinition } from '../../backend/definition.ts';
import type { SiteBackend } from '../../backend/site-backend.ts';
import { openBatchBackend } from '../open.ts';
import { type SlurmSections, slurmSection } from './config.ts';
import { Slurm } from './slurm.ts';

export const slurmBackend: BackendDefinition<SlurmSections> = {
  kind: 'slurm',
  summary: 'a Slurm cluster',
  sections: { slurm: slurmSection },
  async open(options): Promise<SiteBackend> {
    const { spoolDir, config, self } = options;
    if (/[%\\]/.test(spoolDir))
      throw new UserError(
        `Slurm would read the % or \\ in ${spoolDir} as a pattern. Set backend.spool to another directory.`,
      );
    const { partition, account, qos, ...section } = config.slurm;
    const queue = { partition, account, qos };
    const slurm = new Slurm(config, self);
    const backend = await openBatchBackend(options, slurm, { ...section, queue });
    return { ...backend, mungeSocket: () => slurm.mungeSocket() };
  },
  doctor: {
    hiddenPaths: {
      "Slurm's configuration": ['/etc/slurm'],
      "munge's socket": ['/run/munge', '/var/run/munge'],
    },
    memoryLimitCure: "Under Slurm this is Slurm's to do: see ConstrainRAMSpace in its cgroup.conf.",
  },
};
