// What sacct's columns hold. A reader returns null for "none", and undefined for text that it cannot read.

const NONE = /^(|unknown|none|unlimited|partition_limit|invalid|n\/a)$/i;
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ](\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/;
const DURATION = /^(?:(?:(\d{1,9})-)?(\d{1,9}):)?(\d{1,9}):(\d\d)(?:\.\d+)?$/;

export interface Column<Value> {
  read(text: string): Value | null | undefined;
  expected: string;
}

function orNone<Value>(expected: string, read: (text: string) => Value | undefined): Column<Value> {
  return { expected, read: (text) => (NONE.test(text) ? null : read(text)) };
}

function whole(unit: number): Column<number> {
  return orNone('a whole number', (text) =>
    /^\d{1,20}(\.0+)?$/.test(text) ? Number(text) * unit : undefined,
  );
}

/** sacct prints local time with no zone. It is read as UTC, so only a change of the clocks shifts anything. */
const time = orNone('a time such as 2024-03-31T14:05:00', (text) => {
  if (/^\d{9,10}$/.test(text)) return Number(text) * 1000;
  const [, day, hours, minutes, seconds = '00', zone = 'Z'] = TIMESTAMP.exec(text) ?? [];
  return hours
    ? Date.parse(`${day}T${hours.padStart(2, '0')}:${minutes}:${seconds}${zone}`) || undefined
    : undefined;
});

const duration = orNone('a duration such as 1-02:30:00', (text) => {
  const [, days = 0, hours = 0, minutes, seconds] = DURATION.exec(text) ?? [];
  return (
    minutes && (((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000
  );
}) as Column<number>;

function matching(expected: string, pattern: RegExp): Column<string> {
  return { expected, read: (text) => (pattern.test(text) ? text : undefined) };
}

const jobId = matching(
  'a job id such as 1234, 1234_5 or 1234.batch',
  /^\d+(?:[_+](?:\d+|\[[\d,:%.-]*\]?))?(?:\.[\w+.]+)?$/,
);
const text: Column<string> = { expected: 'text', read: (value) => value };

export const COLUMNS = {
  jobid: jobId,
  jobidraw: jobId,
  submit: time,
  start: time,
  end: time,
  elapsed: duration,
  elapsedraw: whole(1000),
  timelimit: duration,
  timelimitraw: whole(60_000),
  reqcpus: whole(1),
  ncpus: whole(1),
  alloccpus: whole(1),
  state: matching('a state such as COMPLETED', /^[A-Za-z_]*\+?(?: by \d*\+?)?$/),
  user: text,
  uid: text,
  partition: text,
  jobname: text,
};

export type ColumnName = keyof typeof COLUMNS;
export type Row = {
  [Name in ColumnName]?: ((typeof COLUMNS)[Name] extends Column<infer Value> ? Value : never) | null;
};

/** Users write these columns, so they may hold the separator. */
export const FREE_TEXT = new Set([
  'jobname',
  'comment',
  'admincomment',
  'systemcomment',
  'constraints',
  'workdir',
  'submitline',
  'wckey',
  'extra',
]);

export function columnName(heading: string): string {
  return heading.toLowerCase().replace(/%.*|[\s_"]/g, '');
}

/** The first thing that a replay needs and these columns lack. */
export function missingColumn(names: readonly string[]): string | undefined {
  const has = (...wanted: ColumnName[]): boolean => wanted.some((name) => names.includes(name));
  if (!has('jobid', 'jobidraw')) return 'JobID';
  if (!has('submit')) return 'Submit';
  if (!has('elapsed', 'elapsedraw') && !(has('start') && has('end'))) return 'Elapsed';
  return has('reqcpus', 'ncpus', 'alloccpus') ? undefined : 'NCPUS';
}
