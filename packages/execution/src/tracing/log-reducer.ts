import { TASK_BEGINS } from '../scripts/command.ts';
import { Faults } from './faults.ts';
import { FILE_CALLS, type Handler, PATH, possible } from './file-calls.ts';
import { FileTree } from './file-tree.ts';
import { Findings, type TracedCalls } from './findings.ts';
import { type GivenTree, givenFiles } from './given-files.ts';
import { NAME_CALLS } from './name-calls.ts';
import { type Process, Processes } from './processes.ts';
import { Sockets } from './sockets.ts';
import { notUnderstood, parseCall, stringOf, TraceError } from './strace-text.ts';
import { type PathArguments, TracedCall } from './traced-call.ts';

/** No call that is traced prints nearly as much. */
const LONGEST_LINE = 2 ** 18;
const UNFINISHED = ' <unfinished ...>';
/** "???" is a call that never began, because its process was killed. */
const NO_EFFECT = /^(set_robust_list|sigaltstack|\?\?\?)\(/;
const CLONE = /^(clone3?|v?fork)\(/;

/** Turns strace's log into a task's accesses and side effects, as it streams by. */
export class LogReducer {
  readonly #findings = new Findings();
  readonly #processes = new Processes();
  readonly #sockets = new Sockets(this.#findings);
  readonly #faults = new Faults(this.#findings);
  readonly #tree: FileTree;
  readonly #handlers: Map<string, Handler>;
  /** For each process, the start of a call that another's line interrupted. */
  readonly #unfinished = new Map<number, string>();
  #partialLine = '';
  #firstPid: number | undefined;
  /** The process that runs the task's command, until it ends. */
  #command: Process | undefined;
  #hasBegun = false;
  #hasEnded = false;

  constructor(trees: readonly GivenTree[]) {
    this.#tree = new FileTree(givenFiles(trees));
    this.#handlers = new Map(
      Object.entries({
        ...FILE_CALLS,
        ...NAME_CALLS,
        ...this.#sockets.calls,
        ...this.#faults.calls,
        chdir: (call: TracedCall) => this.#changeDirectory(call, PATH),
        fchdir: (call: TracedCall) => this.#changeDirectory(call, { descriptor: 0 }),
        getcwd: (call: TracedCall) => {
          if (call.arg(0).startsWith('"/'))
            call.process.directory.possible = [this.#tree.at(stringOf(call.arg(0)))];
        },
      }),
    );
  }

  /** Throws a TraceError if the text is not understood. Nothing more may then be written. */
  write(text: string): void {
    const lines = `${this.#partialLine}${text}`.split('\n');
    this.#partialLine = lines.pop() ?? '';
    for (const line of lines) this.#readLine(line);
    if (this.#partialLine.length > LONGEST_LINE) notUnderstood(this.#partialLine);
  }

  /** The trace is complete only if the log was read from the task's beginning to its sandbox's own exit. */
  finish(isIntact: boolean): TracedCalls {
    this.#sockets.finish();
    const { calls } = this.#findings;
    const isWhole = isIntact && this.#hasBegun && this.#hasEnded && this.#partialLine === '';
    return { ...calls, incomplete: calls.incomplete || !isWhole };
  }

  #readLine(line: string): void {
    const [prefix, number] = /^(\d+) +/.exec(line) ?? notUnderstood(line);
    const [pid, text] = [Number(number), line.slice(prefix.length)];
    this.#firstPid ??= pid;
    const process = this.#processes.of(pid);
    if (text.startsWith('+++ ')) this.#readEnd(pid, process, text);
    else if (text.startsWith('--- ')) this.#readSignal(process, text);
    else if (text.startsWith('<... ')) {
      const start = this.#unfinished.get(pid) ?? notUnderstood(line);
      this.#unfinished.delete(pid);
      this.#readCall(process, `${start}${text.slice(text.indexOf('>') + 1)}`);
    } else {
      if (this.#unfinished.has(pid)) notUnderstood(line);
      if (CLONE.test(text)) this.#processes.cloning(process, text);
      if (text.endsWith(UNFINISHED)) this.#unfinished.set(pid, text.slice(0, -UNFINISHED.length));
      else this.#readCall(process, text);
    }
  }

  /** With seccomp, strace loses its place when a thread other than the first runs a program, and says "superseded". */
  #readEnd(pid: number, process: Process, text: string): void {
    if (!/^\+\+\+ (exited with|killed by) /.test(text)) notUnderstood(text);
    const start = this.#unfinished.get(pid);
    if (start) this.#readCall(process, `${start}) = ?`);
    this.#unfinished.delete(pid);
    this.#processes.ended(pid);
    // What the command leaves behind is killed at home too.
    if (process.isTask && this.#command) this.#faults.ended(text);
    if (process === this.#command) this.#command = undefined;
    if (pid === this.#firstPid) this.#hasEnded ||= text.startsWith('+++ exited');
  }

  /** The sandbox's filter raises SIGSYS for a call that it forbids. */
  #readSignal(process: Process, text: string): void {
    if (!process.isTask) return;
    this.#faults.signalled(text);
    if (text.includes('SYS_SECCOMP'))
      this.#findings.sideEffect(
        'system-call',
        /si_syscall=(?:__NR_)?(\w+)/.exec(text)?.[1] ?? 'a forbidden call',
      );
  }

  #readCall(process: Process, text: string): void {
    if (CLONE.test(text)) this.#readClone(process, text);
    else if (process.isTask) this.#readTaskCall(process, text);
    else if (!this.#hasBegun && text.includes(`"${TASK_BEGINS}/`)) {
      const path = parseCall(text).args.find((arg) => arg.startsWith('"')) ?? '';
      process.directory.possible = [this.#tree.at(stringOf(path).slice(TASK_BEGINS.length))];
      process.isTask = this.#hasBegun = true;
      this.#command = process;
    }
  }

  #readClone(process: Process, text: string): void {
    const call = parseCall(text);
    const { name, error } = call;
    if (process.isTask) this.#faults.cloned(call);
    if (error) this.#processes.cloneFailed();
    else if (process.isTask && name === 'clone3') throw new TraceError('the sandbox let clone3 through');
    if (process.isTask && /CLONE_(NEW|UNTRACED)/.test(text)) this.#findings.sideEffect('system-call', name);
  }

  #readTaskCall(process: Process, text: string): void {
    if (NO_EFFECT.test(text)) return;
    const call = new TracedCall(
      parseCall(text.replace(/ <unfinished \.\.\.>(?=\) += \?$)/, '')),
      process,
      this.#tree,
      this.#findings,
    );
    this.#faults.called(call);
    if (process.directory.possible.length !== 1 && call.arg(0).startsWith('AT_FDCWD<')) {
      const place = call.placeOf(call.arg(0));
      if (place) process.directory.possible = [place];
    }
    // The calls of 32-bit programs have names such as stat64 and chown32.
    const handler = this.#handlers.get(call.name.replace(/(32|64)$/, ''));
    if (!handler) {
      if (call.error !== 'ENOSYS' && call.result !== '?') call.sideEffect();
    } else if (call.result !== '?' || this.#mayHaveActed(call)) handler(call);
    if (call.name.startsWith('execve') && !call.error) this.#processes.executed(process);
  }

  /** A process that is killed in a call learns nothing from it, and strace may have printed only its first arguments. */
  #mayHaveActed({ name }: TracedCall): boolean {
    return !/stat|readlink|getxattr|listxattr|getcwd|getdents|getsockname|^sendmmsg|^fcntl|^dup/.test(name);
  }

  #changeDirectory(call: TracedCall, where: PathArguments): void {
    const targets = call.targets(where, true);
    if (call.error) {
      for (const target of targets) call.recordFailure(target);
      return;
    }
    const entered = possible(targets);
    for (const target of entered) call.record('found', target);
    this.#processes.changeDirectory(
      call.process,
      entered.map(({ place }) => place),
    );
  }
}
