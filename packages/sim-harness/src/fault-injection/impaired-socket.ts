import type { Socket } from 'node:net';
import type { LinkConditions } from '../testnet/conditions.ts';

/** With this many bytes held, the socket is not read, which blocks the sender as a full TCP window would. */
const MAX_HELD_BYTES = 16 * 2 ** 20;

interface Arrival {
  atMs: number;
  bytes: number;
  deliver(): void;
}

/**
 * Holds back what arrives on one socket: its bytes, its end and its errors, in their order. The other
 * end does the same. Data held during a silent cut arrives once that heals, as TCP's retransmissions would.
 */
export class ImpairedSocket {
  readonly #held: Arrival[] = [];
  #heldBytes = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly socket: Socket,
    private readonly conditions: () => LinkConditions,
  ) {
    const [push, destroy] = [socket.push.bind(socket), socket.destroy.bind(socket)];
    socket.push = (chunk: Buffer | null) => {
      if (this.#isClear) return push(chunk);
      this.#hold(chunk?.length ?? 0, () => push(chunk));
      return this.#heldBytes + socket.readableLength < MAX_HELD_BYTES;
    };
    socket.destroy = (error?: NodeJS.ErrnoException) => {
      // Only a system call's error has come from the other end.
      if (this.#isClear || !error?.syscall) return destroy(error);
      this.#hold(0, () => destroy(error));
      return socket;
    };
  }

  /** Delivers all that is due under the present conditions. */
  refresh(): void {
    clearTimeout(this.#timer);
    const { cut, delayMs } = this.conditions();
    if (cut === 'reset') this.#reset();
    if (cut !== 'none') return;
    for (let next = this.#held[0]; next && !this.socket.destroyed; next = this.#held[0]) {
      const waitMs = next.atMs + delayMs - performance.now();
      if (waitMs > 0) {
        this.#timer = setTimeout(() => this.refresh(), Math.ceil(waitMs));
        return;
      }
      this.#held.shift();
      this.#heldBytes -= next.bytes;
      next.deliver();
    }
  }

  get #isClear(): boolean {
    if (this.#held.length > 0) return false;
    const { cut, delayMs } = this.conditions();
    return cut === 'none' && delayMs === 0;
  }

  #hold(bytes: number, deliver: () => void): void {
    this.#heldBytes += bytes;
    if (this.#held.push({ atMs: performance.now(), bytes, deliver }) === 1) this.refresh();
  }

  #reset(): void {
    const { socket } = this;
    if (socket.destroyed) return;
    if (socket.readyState === 'open') socket.resetAndDestroy();
    else socket.destroy(new Error('the testnet has cut this link'));
  }
}
