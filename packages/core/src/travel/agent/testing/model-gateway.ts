// A gateway and its partners, in virtual time. A copy starts as soon as they have its CPUs free.

import { sumBy } from 'es-toolkit';
import type { ModelTask } from './model-slurm.ts';

export interface ModelCopy {
  id: string;
  key: string;
  task: ModelTask;
  snapshotAt: number;
  state: 'waiting' | 'running' | 'ended';
  startedAt?: number;
  ranMs: number;
  isDelivered: boolean;
}

export class ModelGateway {
  readonly copies: ModelCopy[] = [];
  isUp = true;
  rulesVersion = 'first rules';

  readonly mostCpus: number;

  /** `partnerCpus` are those that the partners' own jobs leave free. */
  constructor(public partnerCpus: number) {
    this.mostCpus = Math.max(8, partnerCpus);
  }

  get idleCpus(): number {
    const busy = sumBy(this.copies, ({ state, task }) => (state === 'running' ? task.cpus : 0));
    return Math.max(0, this.partnerCpus - busy);
  }

  submit(key: string, task: ModelTask, snapshotAt: number): ModelCopy {
    const known = this.copies.find((copy) => copy.key === key);
    if (known) return known;
    const id = `g${this.copies.length + 1}`;
    const copy: ModelCopy = { id, key, task, snapshotAt, state: 'waiting', ranMs: 0, isDelivered: false };
    this.copies.push(copy);
    return copy;
  }

  copy(id: string): ModelCopy {
    return this.copies[Number(id.slice(1)) - 1] as ModelCopy;
  }

  /** Returns the copies that have started or ended. */
  advance(now: number): ModelCopy[] {
    return this.copies.filter((copy) => {
      const { state, task } = copy;
      if (state === 'running') copy.ranMs = now - (copy.startedAt ?? now);
      if (state === 'running' && copy.ranMs >= task.runtimeMs) copy.state = 'ended';
      if (state === 'waiting' && task.cpus <= this.idleCpus) [copy.state, copy.startedAt] = ['running', now];
      return copy.state !== state;
    });
  }
}
