/** Converts offsets to line numbers. It counts from the previous offset, which is always close by. */
export class LineCounter {
  #position = 0;
  #line = 1;

  constructor(private readonly text: string) {}

  lineOf({ pos }: { pos: number }): number {
    const between = this.text.slice(Math.min(pos, this.#position), Math.max(pos, this.#position));
    this.#line += Math.sign(pos - this.#position) * (between.split('\n').length - 1);
    this.#position = pos;
    return this.#line;
  }
}
