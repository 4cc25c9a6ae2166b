// What a gateway and a worker have in common as long-running programs.
import { type Logger, pino, stdTimeFunctions } from 'pino';

/** JSON lines on stderr, each with the fields of `base`. */
export function openLog(level: string, base: Record<string, string>): Logger {
  // A full disk or a closed terminal must not take the program down with its log.
  process.stderr.on('error', () => undefined);
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base, formatters, timestamp: stdTimeFunctions.isoTime }, process.stderr);
}

export function untilSignalled(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve));
}
