import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { written } from '../testing/files.ts';
import { readLog } from './read-log.ts';

const read = (content, columns) => readLog(written({ log: content }), columns);
const lines = (rows, separator) => `${rows.map((row) => row.join(separator)).join('\n')}\n`;
const quoted = (rows) => rows.map((row) => row.map((cell) => `"${cell}"`));

/** The ways to save any table, each of which must read as the clean file does. */
function savings(header, rows, separator) {
  const clean = lines([...header, ...rows], separator);
  return Object.entries({
    gzip: gzipSync(clean),
    'a BOM and CRLF': `\uFEFF${clean.replaceAll('\n', '\r\n')}`,
    'CR alone': clean.replaceAll('\n', '\r'),
    'UTF-16': Buffer.from(`\uFEFF${clean}`, 'utf16le'),
    'no last line end': clean.trimEnd(),
    'blank lines': `\n${clean.replaceAll('\n', '\n \n')}`,
    'a title line': `Jobs of 2024, all partitions\n${clean}`,
    'unsorted rows': lines([...header, ...rows.toReversed()], separator),
    'extra fields': lines([...header, ...rows.map((row) => [...row, 'x', 7])], separator),
    tabs: lines([...header, ...rows], '\t'),
    commas: `${lines([...header, ...rows], ',')},,,,\n`,
    semicolons: lines([...header, ...rows], ';'),
    'quoted commas': lines(quoted([...header, ...rows]), ','),
  });
}

describe('SWF', () => {
  const rows = [
    '1 0 5 100.5 4 12.25 -1 8 600 -1 1 7 1 3 1 2 -1 -1',
    '2 0 5 -1 -1 -1 -1 -1 -1 -1 0 8 1 3 1 2 -1 -1',
    '3 60 5 30 2 -1 -1 -1 90 -1 1 7 1 4 1 1 -1 -1',
  ].map((row) => row.split(' '));
  const clean = `; Version: 2.2\n;\n${lines(rows, '   ')}`;

  test('reads each field from its place', async () => {
    const [first, second] = (await read(clean)).jobs;
    expect(first).toEqual({
      id: '1',
      submitMs: 0,
      waitMs: 5000,
      runtimeMs: 100_500,
      limitMs: 600_000,
      requestedCpus: 8,
      allocatedCpus: 4,
      user: '7',
      program: '3',
      partition: '2',
    });
    expect(second).toMatchObject({ runtimeMs: undefined, limitMs: undefined, requestedCpus: undefined });
  });

  test.each([
    ...savings([], rows, ' '),
    ['decimal commas', lines(rows, ';').replaceAll('.', ',')],
    ['a header row', `JobID,Submit Time,Wait Time${',Other'.repeat(15)}\n${lines(rows, ',')}`],
  ])('with %s', async (_, content) => expect(await read(content)).toEqual(await read(clean)));

  test.each([
    'a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s',
    '1;2;3;4;5;6;7;8;9;10',
    '2024-01-01T00:00:00|a|b|c',
    'x,JobID,Submit',
    '"open',
    '"closed" and more',
    '"two\nlines"',
    '1 2\t\t3',
  ])('with the extra field %j', async (extra) => {
    const longer = rows.map((row) => [...row, extra]);
    for (const separator of ' \t,;') expect(await read(lines(longer, separator))).toEqual(await read(clean));
  });

  test.each([
    [`${clean}4 70 5 30`, /line 6: it has 4 fields, and SWF has 18/],
    [clean.replace('100.5', 'n/a'), /line 3: the runtime field is "n\/a"/],
    [lines(quoted(rows), ',').replace('600', '1,600'), /line 1: the limit field is "1,600"/],
    [clean.replace('1   0', '1   x'), /line 3: the submit field is "x"/],
    [gzipSync(clean).subarray(0, 40), /damaged gzip/],
    ['', /holds no job/],
  ])('names the line and the cause: %#', (content, message) =>
    expect(read(content)).rejects.toThrow(message),
  );
});

describe('sacct', () => {
  const header = 'JobID|User|JobName|Partition|Submit|Start|End|Elapsed|Timelimit|State|NCPUS'.split('|');
  const rows = [
    '10|ada|fit|main|2024-01-01T00:00:00|2024-01-01T00:00:09|2024-01-02T02:00:12|1-02:00:03|2-00:00:00|COMPLETED|8',
    '10.batch||batch||2024-01-01T00:00:09|2024-01-01T00:00:09|2024-01-02T02:00:12|1-02:00:03||COMPLETED|8',
    '11_2|bob|scan|gpu|2024-01-01T00:01:00|2024-01-01T00:02:00|2024-01-01T00:07:30|05:30|UNLIMITED|CANCELLED by 1001|1',
    '11_[3-9%2]|bob|scan|gpu|2024-01-01T00:01:00|Unknown|Unknown|00:00:00|Partition_Limit|PENDING|1',
    '12|ada|fit|main|2024-01-01T01:00:00|2024-01-01T01:00:00|Unknown|00:10:00|01:00:00|RUNNING|2',
  ].map((row) => row.split('|'));
  const clean = lines([header, ...rows], '|');

  test('leaves out steps, and gives no runtime to a job that has not ended', async () => {
    const { jobs } = await read(clean);
    expect(
      jobs.map(({ id, submitMs, runtimeMs, limitMs, allocatedCpus, user }) => [
        id,
        submitMs,
        runtimeMs,
        limitMs,
        allocatedCpus,
        user,
      ]),
    ).toEqual([
      ['10', 0, 93_603_000, 172_800_000, 8, 'ada'],
      ['11_2', 60_000, 330_000, undefined, 1, 'bob'],
      ...[3, 4, 5, 6, 7, 8, 9].map((index) => [`11_${index}`, 60_000, undefined, undefined, 1, 'bob']),
      ['12', 3_600_000, undefined, 3_600_000, 2, 'ada'],
    ]);
  });

  test.each([
    ...savings([header], rows, '|'),
    ["-p's trailing separator", clean.replaceAll('\n', '|\n')],
    ['quotes', lines(quoted([header, ...rows]), '|')],
    ['separators in a name', clean.replace('|fit|', '|fit| a |b|')],
    ['a line break in a name', clean.replace('|fit|', '|fit\nmore|')],
    ['a second header', lines([header, ...rows.slice(0, 2), header, ...rows.slice(2)], '|')],
    ['spaces in its times', clean.replace(/(\d)T(\d)/g, '$1 $2')],
  ])('with %s', async (_, content) => expect(await read(content)).toEqual(await read(clean)));

  test('with its columns named instead', async () => {
    expect(await read(`An export\n${lines(rows, '|')}`, header)).toEqual(await read(clean));
  });

  test('with separators in two columns of one row', async () => {
    const { jobs } = await read(
      'Constraints|JobID|Elapsed|JobName|NCPUS|Submit\na|b|c|7|01:00|x|y|4|2024-01-01T00:00:00\n',
    );
    expect(jobs).toMatchObject([{ id: '7', runtimeMs: 60_000, allocatedCpus: 4 }]);
  });

  test('with a separator in a name that comes after numbers', async () => {
    const { jobs } = await read(
      'JobID|Submit|Elapsed|WorkDir|NCPUS|NNodes|JobName\n7|2024-01-01T00:00:00|01:00|/home|8|2|a|b\n',
    );
    expect(jobs).toMatchObject([{ allocatedCpus: 8, program: 'a' }]);
  });

  test('counts a job once, as it ended, where exports overlap', async () => {
    const later = clean.replace(
      'Unknown|00:10:00|01:00:00|RUNNING',
      '2024-01-01T01:20:00|00:20:00|01:00:00|COMPLETED',
    );
    expect(await read(clean + later)).toEqual({ ...(await read(later)), repeats: 10 });
  });

  test.each([
    ['12_[1-3]', '1 2 3'],
    ['12_[1-9:2%3]', '1 3 5 7 9'],
    ['12_[0,4-5,10-14:4]', '0 4 5 10 14'],
  ])('%s is a job for each index', async (id, indices) => {
    const { jobs } = await read(`JobID|Submit|Elapsed|NCPUS\n${id}|2024-01-01T00:00:00|01:00|2\n`);
    expect(jobs).toMatchObject(indices.split(' ').map((index) => ({ id: `12_${index}`, runtimeMs: 60_000 })));
  });

  test('notes an array whose list was cut short, and keeps its whole ranges', async () => {
    expect(await read(clean.replace('3-9%2', '3-8,9,1...%2'))).toEqual({
      ...(await read(clean)),
      fragments: [5],
    });
  });

  test('notes a row that was cut short', async () => {
    expect(await read(`${clean}13|ada|fit|main|2024-01-0`)).toEqual({
      ...(await read(clean)),
      fragments: [7],
    });
  });

  test.each([
    [lines(rows, '|'), /line 1: .*no header row.*`columns`/],
    [clean.replace('Submit', 'Eligible'), /line 1: there is no Submit column/],
    [clean.replace('2024-01-01T00:01:00', '01/02/2024 00:01'), /line 4: submit is "01\/02\/2024 00:01"/],
    [clean.replace('3-9', '9-3'), /line 5: "9-3" is not a range/],
    [clean.replace('3-9', '3-999999999'), /line 5: .*over 1000000 tasks/],
    [clean.replace('1-02:00:03', '26h'), /line 2: elapsed is "26h"/],
  ])('names the line and the cause: %#', (content, message) =>
    expect(read(content)).rejects.toThrow(message),
  );
});
