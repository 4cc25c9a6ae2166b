// Finds failures that the host may have caused, as with an older CPU or too little memory. Few scripts have `set -e`,
// and so most would go on with a file that is cut short, and exit with 0.
import type { Handler } from './file-calls.ts';
import type { Findings } from './findings.ts';
import type { Call } from './strace-text.ts';

const CRASH = /^SIG(ILL|BUS|SEGV|ABRT|XCPU)$/;
const SHORTAGE = /^E(NOSPC|DQUOT|NOMEM|MFILE|NFILE|IO|STALE)$/;

export class Faults {
  /** A call names its victim by the sandbox's process id, which the log does not show. */
  #hasSentKill = false;

  readonly calls: Record<string, Handler> = {
    kill: (call) => {
      this.#hasSentKill ||= call.has('SIGKILL');
    },
  };

  constructor(private readonly findings: Findings) {}

  /** `text` is a line such as "+++ killed by SIGILL +++". */
  ended(text: string): void {
    const signal = /killed by (\w+)/.exec(text)?.[1] ?? '';
    if (CRASH.test(signal) || (signal === 'SIGKILL' && !this.#hasSentKill)) this.#report(signal);
  }

  /** Python ignores the signal for a file that is too large, so it counts even if no process dies of it. */
  signalled(text: string): void {
    if (text.startsWith('--- SIGXFSZ ')) this.#report('SIGXFSZ');
  }

  called({ error = '' }: Call): void {
    if (SHORTAGE.test(error)) this.#report(error);
  }

  cloned(call: Call): void {
    if (call.error === 'EAGAIN') this.#report(call.error);
    else this.called(call);
  }

  #report(subject: string): void {
    this.findings.sideEffect('fault', subject);
  }
}
