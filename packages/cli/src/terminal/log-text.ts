import { escapeControls } from '@intertie/common';

/** Makes a task's output safe to show on a terminal. A chunk may end in the middle of a character. */
export class LogText {
  readonly #decoder = new TextDecoder();
  #endedInReturn = false;

  /** A carriage return becomes a new line, so that a task cannot overwrite what has been printed. */
  next(bytes: Uint8Array): string {
    const text = this.#decoder.decode(bytes, { stream: true });
    const rest = this.#endedInReturn ? text.replace(/^\n/, '') : text;
    if (text) this.#endedInReturn = text.endsWith('\r');
    return escapeControls(rest.replace(/\r\n?/g, '\n'), '\n\t');
  }

  /** Returns the remains of a last character that was incomplete. */
  end(): string {
    return this.#decoder.decode();
  }
}
