import { escapeControls } from '@intertie/common';

/** Makes a task's output fit for a terminal, in pieces that may end in the middle of a character. */
export class LogText {
  readonly #decoder = new TextDecoder();
  #endedInReturn = false;

  /** A carriage return begins a new line, so that nothing printed can be written over. */
  next(bytes: Uint8Array): string {
    const text = this.#decoder.decode(bytes, { stream: true });
    const rest = this.#endedInReturn ? text.replace(/^\n/, '') : text;
    if (text) this.#endedInReturn = text.endsWith('\r');
    return escapeControls(rest.replace(/\r\n?/g, '\n'), '\n\t');
  }

  /** What is left of a character that was never finished. */
  end(): string {
    return this.#decoder.decode();
  }
}
