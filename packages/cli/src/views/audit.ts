import type { AuditInfo } from '@intertie/api';
import { quoted } from '@intertie/common';
import { type Cell, recordTable } from '../terminal/print.ts';

const TABLE_COMMAND_CHARS = 60;

export const AUDIT_COLUMNS = [
  'attempt',
  'direction',
  'peer',
  'peerId',
  'user',
  'job',
  'task',
  'cpus',
  'gpus',
  'placedAt',
  'startedAt',
  'endedAt',
  'cause',
  'exitCode',
  'cpuSeconds',
  'command',
] as const satisfies (keyof AuditInfo)[];

/** Quotes the command as for a shell, so that it is clear where each word ends. */
function commandText({ command }: AuditInfo): string {
  return command.map((word) => (/^[\w./:,%@+=-]+$/.test(word) ? word : quoted(word))).join(' ');
}

export function auditCells(entry: AuditInfo): Cell[] {
  return AUDIT_COLUMNS.map((column) => (column === 'command' ? commandText(entry) : entry[column]));
}

export function auditLines(entries: AuditInfo[]): string[] {
  const clock = (time: string | null): string | null => time?.slice(0, 19).replace('T', ' ') ?? null;
  const shortened = (text: string): string =>
    text.length > TABLE_COMMAND_CHARS ? `${text.slice(0, TABLE_COMMAND_CHARS)}…` : text;
  const rows = entries.map((entry) => ({
    'STARTED (UTC)': clock(entry.startedAt),
    ENDED: clock(entry.endedAt),
    WORK: entry.direction,
    SITE: entry.peer,
    USER: entry.user,
    JOB: entry.job,
    TASK: entry.task,
    CPUS: entry.cpus,
    CAUSE: entry.cause ?? (entry.startedAt ? 'running' : 'starting'),
    COMMAND: shortened(commandText(entry)),
  }));
  return recordTable(rows);
}

export function entryLines(entry: AuditInfo): string[] {
  const cells = auditCells(entry);
  return AUDIT_COLUMNS.map((column, at) => `${column.padEnd(12)}${cells[at] ?? '-'}`);
}
