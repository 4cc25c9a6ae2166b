import { expect, test } from 'vitest';
import { parseJobFile } from './job-file.ts';

const read = (text, encoding = 'utf8') => parseJobFile(Buffer.from(text, encoding), 'dir/fit.toml');

const FILE = `time = "1h"
in = "common.txt"
env = { SEED = "007", MODE = "slow" }
failures_per_hour = 0.5
[modules.first]
command = '''
echo é
'''
[modules.second]
command = ["fit", "{index}"]
after = "first"
array = "1-9:2%3"
time = "90s"
in = ["own.txt"]
env.MODE = "fast"
failures_per_hour = 0
`;

test("a module's settings win over those at the top, and lists add up", () => {
  expect(read(FILE)).toMatchObject({
    name: 'fit',
    modules: [
      {
        name: 'first',
        command: ['sh', '-ec', 'echo é\n'],
        options: { failuresPerHour: 0.5, timeLimitMs: 3_600_000 },
      },
      {
        command: ['fit', '{index}'],
        after: ['first'],
        options: {
          failuresPerHour: 0,
          timeLimitMs: 90_000,
          in: ['common.txt', 'own.txt'],
          env: ['SEED=007', 'MODE=fast'],
          array: { indices: [[1, 9, 2]], concurrency: 3 },
        },
      },
    ],
  });
});

test.each(['utf8', 'utf16le'])('a file saved on Windows as %s reads the same', (encoding) => {
  expect(read(`\ufeff${FILE.replaceAll('\n', '\r\n')}`, encoding)).toEqual(read(FILE));
});

test.each([
  ['command = "true"\nenv = ["A=1"]', 'modules.x.env must not be a list. Write env = {'],
  ['cpus = 2', 'modules.x.command must be given'],
  ['command = " "', 'modules.x.command must be given'],
  ['comand = "true"', 'modules.x.comand is not a setting'],
  ['command = “true”', 'line 2'],
  ['command = "true"\n[modules.x]', 'line 3'],
  ['command = "true"\narray = "9-1"', 'modules.x.array must be indices such as "1-100"'],
  ['command = "true"\narray = "1-2"\neach = "*"', 'modules.x has both array and each'],
  ['command = "true"\nafter = 3', 'modules.x.after must be a text in quotes, or a list'],
  ['command = "true"\nverify = 99', 'modules.x.verify must be a chance'],
  ['command = "true"\nfailures_per_hour = -1', 'modules.x.failures_per_hour must be a number from 0'],
  ['command = "true"\nmem = 4', 'modules.x.mem must be a size'],
])('%j is refused with its place', (lines, message) => {
  expect(() => read(`[modules.x]\n${lines}`)).toThrow(message);
});
