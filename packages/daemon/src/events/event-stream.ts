import type { Writable } from 'node:stream';
import type { GatewayEvent } from '@intertie/api';

export const MAX_BACKLOG_CHARS = 2 ** 20;

export function frameOf({ event, data }: GatewayEvent): string {
  return `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
}

const RESYNC = frameOf({ event: 'resync', data: {} });

/** Server-sent events for one reader. A slow reader gets only the latest event on each subject, or else `resync`. */
export class EventStream {
  /** The frames that wait to be written, by subject. */
  readonly #backlog = new Map<string, string>();
  #backlogChars = 0;

  constructor(readonly out: Writable) {
    out.on('drain', () => this.#flush());
    out.write(RESYNC);
  }

  send(subject: string, frame: string): void {
    if (this.#backlogChars > MAX_BACKLOG_CHARS) {
      this.#backlog.clear();
      this.#backlogChars = 0;
      this.#enqueue('resync', RESYNC);
    }
    this.#enqueue(subject, frame);
    this.#flush();
  }

  /** Sends a comment line, which keeps proxies from closing the stream and shows the reader that it is alive. */
  sendHeartbeat(): void {
    this.send('heartbeat', ':\n\n');
  }

  #enqueue(subject: string, frame: string): void {
    this.#backlogChars += frame.length - (this.#backlog.get(subject)?.length ?? 0);
    this.#backlog.set(subject, frame);
  }

  #flush(): void {
    for (const [subject, frame] of this.#backlog) {
      if (this.out.writableNeedDrain) return;
      this.#backlog.delete(subject);
      this.#backlogChars -= frame.length;
      this.out.write(frame);
    }
  }
}
