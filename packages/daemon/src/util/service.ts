// Logging and signals for the two long-running programs: the gateway and the worker.
import { escapeControls } from '@intertie/common';
import { type Logger, pino, stdTimeFunctions } from 'pino';

/** Logs JSON lines to stderr, each with the fields of `base`. */
export function openLog(level: string, base: Record<string, string>): Logger {
  // A full disk or a closed terminal must not take the program down with its log.
  process.stderr.on('error', () => undefined);
  const formatters = { level: (label: string) => ({ level: label }) };
  // The log quotes peers, and is read in terminals.
  const hooks = { streamWrite: (line: string) => escapeControls(line, '\n') };
  return pino({ level, base, formatters, hooks, timestamp: stdTimeFunctions.isoTime }, process.stderr);
}

export function untilSignalled(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve));
}
