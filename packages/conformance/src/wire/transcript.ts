import type { AttemptId, AttemptStatus, PeerMessage } from '@intertie/protocol';
import { isSame } from './numbering.ts';

const KEPT = { messages: 50_000, bytes: 64 * 2 ** 20 };

export type Order = 'commit' | 'stop' | 'release';
type OfKind<Kind> = PeerMessage & { kind: Kind };

/** All that the gateway has said on its hand-off streams. `from` is an earlier value of `end`. */
export class Transcript {
  readonly heard: { message: PeerMessage; bytes: Uint8Array }[] = [];
  /** The first frame, on any stream, that broke the rules. */
  malformed: string | undefined;
  #bytes = 0;

  readonly noteMalformed = (problem: string): void => {
    this.malformed ??= problem;
  };

  /** False once the gateway has said more than any run draws from it. */
  note(message: PeerMessage, bytes: Uint8Array): boolean {
    this.#bytes += bytes.length;
    if (this.heard.length >= KEPT.messages || this.#bytes > KEPT.bytes) return false;
    this.heard.push({ message, bytes });
    return true;
  }

  get end(): number {
    return this.heard.length;
  }

  messages(from = 0): PeerMessage[] {
    return this.heard.slice(from).map(({ message }) => message);
  }

  ofKind<Kind extends PeerMessage['kind']>(kind: Kind, from = 0): OfKind<Kind>[] {
    return this.messages(from).filter((message): message is OfKind<Kind> => message.kind === kind);
  }

  statuses(from = 0): AttemptStatus[] {
    return this.ofKind('report', from).flatMap(({ statuses }) => statuses);
  }

  statesOf(attempt: AttemptId, from = 0): AttemptStatus['state'][] {
    return this.statuses(from)
      .filter((status) => isSame(status.attempt, attempt))
      .map(({ state }) => state);
  }

  hasOrder(order: Order, attempt: AttemptId, from = 0): boolean {
    return this.ofKind(order, from).some(({ attempts }) => attempts.some((each) => isSame(each, attempt)));
  }
}

/** As in "ended (exit-code 3)". */
export function describeState(state: AttemptStatus['state']): string {
  if (state.kind === 'declined') return `declined (${state.reason})`;
  if (state.kind !== 'ended') return state.kind;
  const exitCode = state.exitCode ? ` ${state.exitCode}` : '';
  return `ended (${state.cause}${exitCode}${state.detail && `: ${state.detail}`})`;
}
