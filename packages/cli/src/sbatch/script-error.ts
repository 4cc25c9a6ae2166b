import { UserError } from '@intertie/common';

/** An error in one line of a script. `withScriptName` adds the script's name to it. */
export class LineError extends Error {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

export function atLine(path: string, line: number | undefined, text: string): string {
  return `${path}${line === undefined ? '' : `, line ${line}`}: ${text}`;
}

export function withScriptName<Value>(path: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw error instanceof LineError ? new UserError(atLine(path, error.line, error.message)) : error;
  }
}

/** Tells the user something that does not stop the job. */
export type Notify = (line: number | undefined, text: string) => void;
