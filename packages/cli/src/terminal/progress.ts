const BAR_CELLS = 24;
const REDRAW_MS = 100;
/** Work that finishes sooner than this shows no bar. */
const QUIET_MS = 300;
const LINE_EVERY_MS = 30_000;

/** A progress bar on stderr. It is drawn only on a terminal. With `logsLines`, a log gets a line now and then instead. */
export class Progress {
  #done = 0;
  #nextDrawMs = performance.now() + QUIET_MS;
  #nextLineMs = performance.now() + LINE_EVERY_MS;

  constructor(
    private readonly label: string,
    private readonly total: number,
    private readonly format: (amount: number) => string = String,
    private readonly options: { logsLines?: boolean } = {},
  ) {}

  add(amount: number): void {
    this.set(this.#done + amount);
  }

  set(done: number, remark = ''): void {
    this.#done = done;
    if (process.stderr.isTTY) this.#draw(done, remark);
    else if (this.options.logsLines && performance.now() >= this.#nextLineMs) {
      this.#nextLineMs = performance.now() + LINE_EVERY_MS;
      process.stderr.write(`${this.label} ${this.format(done)} / ${this.format(this.total)}\n`);
    }
  }

  #draw(done: number, remark: string): void {
    if (performance.now() < this.#nextDrawMs) return;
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
