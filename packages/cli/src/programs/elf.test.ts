import { readFileSync } from 'node:fs';
import { seededRandom } from '@intertie/core';
import { expect, test } from 'vitest';
import { parseElf } from './elf.ts';

const shell = readFileSync('/bin/sh');
const parse = (bytes) => parseElf((offset, length) => bytes.subarray(offset, offset + length));

test("the system's shell names its loader and its C library", () => {
  expect(parse(shell)).toMatchObject({
    arch: process.arch,
    loader: expect.stringMatching(/^\/lib.*\/ld-/),
    libraries: expect.arrayContaining([expect.stringMatching(/^libc\./)]),
  });
});

test.each([0, 4, 63, 200])('a program that is cut off after %i bytes is none', (bytes) => {
  expect(parse(shell.subarray(0, bytes))).toBeUndefined();
});

test('damaged headers and tables give a program or nothing, and never an error', () => {
  const random = seededRandom(1);
  const results = Array.from({ length: 500 }, () => {
    const damaged = Buffer.from(shell);
    for (let left = 40; left > 0; left--) damaged[6 + random.below(8_000)] = random.below(256);
    return parse(damaged) === undefined;
  });
  expect(new Set(results)).toEqual(new Set([true, false]));
});
