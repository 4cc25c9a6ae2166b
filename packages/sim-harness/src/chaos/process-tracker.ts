import { allProcesses, argvOf, type ProcessInfo } from '@intertie/common';
import { sendSignal } from '../util/signal.ts';

function identityOf({ pid, startTicks }: ProcessInfo): string {
  return `${pid}@${startTicks}`;
}

function commandLineOf(pid: number): string {
  return argvOf(pid).join(' ');
}

/** The processes that this one starts from now on, and all that those start, even once they are orphans. */
export class ProcessTracker {
  readonly #earlier = new Set(allProcesses().map(identityOf));
  #known = new Set<string>();

  /** Returns the tracked processes that are alive. Call it often, and before killing any: an orphan's parent cannot be read. */
  trace(): ProcessInfo[] {
    const all = allProcesses().filter((each) => !this.#earlier.has(identityOf(each)));
    const ours = new Set(
      all.filter((each) => each.parent === process.pid || this.#known.has(identityOf(each))),
    );
    for (const { pid } of ours) {
      for (const each of all) if (each.parent === pid || each.session === pid) ours.add(each);
    }
    this.#known = new Set([...ours].map(identityOf));
    return [...ours];
  }

  runnerOf(daemon: number | undefined): number | undefined {
    return this.trace().find(
      ({ pid, parent }) => parent === daemon && /\brunner\.js\b/.test(commandLineOf(pid)),
    )?.pid;
  }

  /** Also lists any process with `mark` in its command line, in case one was orphaned between two traces. */
  survivors(mark: string): string[] {
    const marked = allProcesses().filter(({ pid }) => commandLineOf(pid).includes(mark));
    const pids = new Set([...this.trace(), ...marked].map(({ pid }) => pid));
    return [...pids].map((pid) => `process ${pid} is left (${commandLineOf(pid).slice(0, 200)})`);
  }

  /** Returns how many processes it killed. */
  kill(): number {
    return this.trace().filter(({ pid }) => sendSignal(pid, 'SIGKILL')).length;
  }
}
