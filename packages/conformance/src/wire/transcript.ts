import type { AttemptId, AttemptStatus, PeerMessage } from '@intertie/protocol';
import { isSameAttempt } from './ids.ts';

const TRANSCRIPT_LIMITS = { messages: 50_000, bytes: 64 * 2 ** 20 };

export type Order = 'commit' | 'stop' | 'release';
type OfKind<Kind> = PeerMessage & { kind: Kind };

/** Every message that the gateway has sent on its hand-off streams. `from` is an earlier value of `end`. */
export class Transcript {
  readonly received: { message: PeerMessage; bytes: Uint8Array }[] = [];
  /** The first frame, on any stream, that broke the rules. */
  malformed: string | undefined;
  #bytes = 0;

  readonly recordMalformed = (problem: string): void => {
    this.malformed ??= problem;
  };

  /** Returns false, and keeps nothing, once the gateway has sent far more than a run needs. */
  record(message: PeerMessage, bytes: Uint8Array): boolean {
    this.#bytes += bytes.length;
    if (this.received.length >= TRANSCRIPT_LIMITS.messages || this.#bytes > TRANSCRIPT_LIMITS.bytes)
      return false;
    this.received.push({ message, bytes });
    return true;
  }

  get end(): number {
    return this.received.length;
  }

  messages(from = 0): PeerMessage[] {
    return this.received.slice(from).map(({ message }) => message);
  }

  ofKind<Kind extends PeerMessage['kind']>(kind: Kind, from = 0): OfKind<Kind>[] {
    return this.messages(from).filter((message): message is OfKind<Kind> => message.kind === kind);
  }

  statuses(from = 0): AttemptStatus[] {
    return this.ofKind('report', from).flatMap(({ statuses }) => statuses);
  }

  statesOf(attempt: AttemptId, from = 0): AttemptStatus['state'][] {
    return this.statuses(from)
      .filter((status) => isSameAttempt(status.attempt, attempt))
      .map(({ state }) => state);
  }

  hasOrder(order: Order, attempt: AttemptId, from = 0): boolean {
    return this.ofKind(order, from).some(({ attempts }) =>
      attempts.some((each) => isSameAttempt(each, attempt)),
    );
  }
}

/** Formats a state for a message, as in "ended (exit-code 3)". */
export function describeState(state: AttemptStatus['state']): string {
  if (state.kind === 'declined') return `declined (${state.reason})`;
  if (state.kind !== 'ended') return state.kind;
  const exitCode = state.exitCode ? ` ${state.exitCode}` : '';
  return `ended (${state.cause}${exitCode}${state.detail && `: ${state.detail}`})`;
}
