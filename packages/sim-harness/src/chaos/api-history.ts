import type { TaskInfo } from '@intertie/api';
import { range } from 'es-toolkit';
import type { Observation, TaskName } from '../checker/checker.ts';

type Answer = Pick<TaskInfo, 'state' | 'attempts'> & { task: TaskName; result: string | undefined };

/** The requests that the run made of the gateways, and their answers, to be compared with the task log. */
export class ApiHistory {
  outputsRead = 0;
  readonly #asked: Observation[] = [];
  readonly #answers: Answer[] = [];
  readonly #latest = new Map<TaskName, Answer>();

  add(observation: Observation): void {
    this.#asked.push(observation);
  }

  /** Keeps a task's end, and any later answer that differs from it. `result` is the hash of its output. */
  answered(task: TaskName, { state, attempts }: TaskInfo, result: string | undefined): void {
    const latest = this.#latest.get(task);
    const hasChanged = latest
      ? latest.state !== state || latest.result !== result
      : state !== 'waiting' && state !== 'running';
    if (!hasChanged) return;
    const answer = { task, state, attempts, result };
    this.#answers.push(answer);
    this.#latest.set(task, answer);
  }

  /** Merges the history with the task log, for the checker. A result identifies its run, since no two runs give the same. */
  with(runs: Observation[]): Observation[] {
    const attemptByResult = new Map(
      runs.flatMap((run) => (run.kind === 'ended' && run.result ? [[run.result, run.attempt]] : [])),
    );
    const endings = this.#answers.flatMap(({ task, state, attempts, result }): Observation[] => {
      const attempt = result && (attemptByResult.get(result) ?? `(output ${result.slice(0, 12)})`);
      const placed = range(attempts).map(
        (at): Observation => ({ kind: 'placed', task, attempt: `${task}#${at}` }),
      );
      return [...placed, { kind: 'closed', task, state, result, attempt }];
    });
    return [...this.#asked, ...runs, ...endings];
  }
}
