import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { inputFor } from '../scripts/fuzz/mutate.ts';
import { ParserProcess } from '../scripts/fuzz/parser-process.ts';
import { scratch } from './support/command.ts';
import { FINDINGS } from './support/fuzz-findings.ts';

const SEED = 1;
const CASES = 100;
/** `npm run fuzz` has the time for long inputs. */
const MAX_BYTES = 4_000;

describe('every parser', () => {
  const parsers = new ParserProcess(30_000);
  beforeAll(() => parsers.open());
  afterAll(() => parsers.close());

  test('reads its samples', async () => {
    for (const { name, samples } of parsers.targets) {
      expect(samples, name).not.toEqual([]);
      for (const sample of samples)
        expect(await parsers.attempt(name, sample), `${name}: ${sample}`).toMatchObject({ kind: 'read' });
    }
  });

  test('answers damaged input with a sound value or an error of its own', async () => {
    for (const target of parsers.targets) {
      for (let number = 0; number < CASES; number++) {
        const input = inputFor(target, SEED, number);
        if (input.length > Math.max(MAX_BYTES, 2 * target.samples[0].length)) continue;
        const repeat = `npm run fuzz -- --seed ${SEED} --target ${target.name} --case ${number}`;
        expect((await parsers.attempt(target.name, input)).problem, repeat).toBeUndefined();
      }
    }
  });

  test.each(FINDINGS)('%s copes with %s', async (name, _, input, expected) => {
    const { kind, problem, message } = await parsers.attempt(name, Buffer.from(input));
    expect(kind, problem ?? message).toBe(expected.kind);
    if (expected.message) expect(message).toMatch(expected.message);
  });
});

test('the fuzzer notices a stray exception, an unclear error, a wrong value, a hang and a crash', async () => {
  const serve = fileURLToPath(new URL('../scripts/fuzz/serve.ts', import.meta.url));
  const dir = scratch({
    'planted.mjs': `import { serve } from ${JSON.stringify(serve)};
      const target = (read, check) => ({ samples: [], refusals: [SyntaxError], read, check });
      serve({
        stray: target((bytes) => bytes.no.such),
        unclear: target((bytes) => JSON.parse(bytes.none)),
        wrong: target(() => 1, () => { throw new Error('not the same'); }),
        hang: target(() => /(a+)+b/.test('a'.repeat(99))),
        crash: target(() => process.exit(1)),
        sound: target(JSON.parse),
      });`,
  });
  const parsers = new ParserProcess(1_000);
  onTestFinished(() => parsers.close());
  await parsers.open(join(dir, 'planted.mjs'));
  const problems = {
    stray: /TypeError/,
    unclear: /unclear/,
    wrong: /not the same/,
    hang: /no answer/,
    crash: /ended/,
  };
  for (const [name, problem] of Object.entries(problems))
    expect((await parsers.attempt(name, Buffer.from('{'))).problem).toMatch(problem);
  expect((await parsers.attempt('sound', Buffer.from('{'))).kind).toBe('refused');
});
