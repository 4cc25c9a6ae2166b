import { sanitised } from './format.ts';
import { gateway } from './gateway.ts';

const KEPT_CHARS = 100_000;
/** A longer log is left to `intertie logs`. */
export const MAX_LOG_BYTES = 32 * 2 ** 20;

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour and cursor codes start with one
const TERMINAL_CODES = /\x1b\[[\d;?]*[a-zA-Z]/g;

export interface LogView {
  text: string;
  /** Whether the log's beginning has been dropped. */
  isTail: boolean;
  isTooLong: boolean;
  final: boolean;
  /** Why no more of the log can be read. */
  problem?: string;
}

/** Strips terminal codes. A line that a progress bar has redrawn is shown in its last state. */
function printable(raw: string): string {
  const lines = raw.replace(TERMINAL_CODES, '').split('\n');
  return sanitised(lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n'));
}

/** Follows one log, fetching only what is new and keeping only its end. */
export class LogTail {
  #attempt: number | undefined;
  #read = { offset: 0, raw: '', isTail: false, decoder: new TextDecoder() };

  constructor(
    private readonly job: string,
    private readonly index: number,
    private readonly stream: string,
  ) {}

  async fetchNew(signal: AbortSignal): Promise<LogView> {
    const from = { attempt: this.#attempt, offset: this.#read.offset };
    const { attempt, final, problem, content } = await gateway.log(this.job, this.index, this.stream, from);
    if ((attempt ?? undefined) !== this.#attempt) {
      this.#attempt = attempt ?? undefined;
      this.#read = { offset: 0, raw: '', isTail: false, decoder: new TextDecoder() };
    }
    const read = this.#read;
    const reader = content?.getReader();
    while (reader && read.offset < MAX_LOG_BYTES && !signal.aborted) {
      const { value } = await reader.read();
      if (!value) break;
      const raw = read.raw + read.decoder.decode(value, { stream: true });
      read.offset += value.length;
      read.isTail ||= raw.length > KEPT_CHARS;
      read.raw = raw.slice(-KEPT_CHARS);
    }
    await reader?.cancel();
    const isTooLong = read.offset >= MAX_LOG_BYTES;
    return { text: printable(read.raw), isTail: read.isTail, isTooLong, final, problem };
  }
}
