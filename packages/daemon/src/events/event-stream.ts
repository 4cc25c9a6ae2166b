import type { Writable } from 'node:stream';
import type { GatewayEvent } from '@intertie/api';

export const MAX_BACKLOG_CHARS = 2 ** 20;

export function frameOf({ event, data }: GatewayEvent): string {
  return `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
}

const RESYNC = frameOf({ event: 'resync', data: {} });

/** Server-sent events for one reader. One that lags gets only the latest about each subject, or else `resync`. */
export class EventStream {
  /** By subject. */
  readonly #backlog = new Map<string, string>();
  #backlogChars = 0;

  constructor(private readonly out: Writable) {
    out.on('drain', () => this.#flush());
    out.write(RESYNC);
  }

  send(subject: string, frame: string): void {
    if (this.#backlogChars > MAX_BACKLOG_CHARS) {
      this.#backlog.clear();
      this.#backlogChars = 0;
      this.#hold('resync', RESYNC);
    }
    this.#hold(subject, frame);
    this.#flush();
  }

  /** A comment, which keeps proxies from closing the stream and tells the reader that it is alive. */
  beat(): void {
    this.send('heartbeat', ':\n\n');
  }

  #hold(subject: string, frame: string): void {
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
