import type { BackendDefinition } from '../../backend/definition.ts';
import { type SlurmSections, slurmSection } from './config.ts';
import { openSlurmBackend } from './open.ts';

export const slurmBackend: BackendDefinition<SlurmSections> = {
  kind: 'slurm',
  summary: 'a Slurm cluster',
  sections: { slurm: slurmSection },
  open: openSlurmBackend,
  doctor: {
    hiddenPaths: {
      "Slurm's configuration": ['/etc/slurm'],
      "munge's socket": ['/run/munge', '/var/run/munge'],
    },
    memoryLimitCure: "Under Slurm this is Slurm's to do: see ConstrainRAMSpace in its cgroup.conf.",
  },
};
