const BAR_CELLS = 24;
const REDRAW_MS = 100;
/** Work that finishes sooner than this shows no bar. */
const QUIET_MS = 300;

/** A progress bar on stderr. It is drawn only on a terminal. */
export class Progress {
  #done = 0;
  #nextDrawMs = performance.now() + QUIET_MS;

  constructor(
    private readonly label: string,
    private readonly total: number,
    private readonly format: (amount: number) => string = String,
  ) {}

  add(amount: number): void {
    this.set(this.#done + amount);
  }

  set(done: number, remark = ''): void {
    this.#done = done;
    if (!process.stderr.isTTY || performance.now() < this.#nextDrawMs) return;
    this.#nextDrawMs = performance.now() + REDRAW_MS;
    const filled = Math.floor(BAR_CELLS * Math.min(1, done / Math.max(1, this.total)));
    const bar = '█'.repeat(filled) + '░'.repeat(BAR_CELLS - filled);
    const line = `${this.label} ${bar} ${this.format(done)} / ${this.format(this.total)}  ${remark}`;
    process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  }

  async *count(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      this.add(chunk.length);
      yield chunk;
    }
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
