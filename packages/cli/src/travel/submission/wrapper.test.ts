import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { wrapperOf } from './wrapper.ts';

// Where /bin/sh is bash, that name puts it in its POSIX mode.
describe.for(['/bin/sh', '/bin/bash'])('the wrapper under %s', (shell) => {
  function run(script: Buffer, env, { name = 'slurm_script', claimLines = '' } = {}) {
    const dir = mkdtempSync(join(tmpdir(), 'wrapper-'));
    writeFileSync(join(dir, name), wrapperOf({ directives: [], claimLines, script }), { mode: 0o500 });
    const { stdout, stderr } = spawnSync(shell, [join(dir, name), '/proc/self/environ'], {
      argv0: 'sh',
      env: { ...env, TMPDIR: dir },
    });
    expect([stderr.toString(), readdirSync(dir)]).toEqual(['', [name]]);
    return stdout.toString('latin1').replace(`TMPDIR=${dir}\0`, '');
  }

  test('keeps any bytes of a script, and any variables', () => {
    const text = fc.string({ unit: fc.constantFrom(...`'"\\$\`{}\n\t #-é*a`) });
    const env = fc.dictionary(text.filter(Boolean), text, { maxKeys: 5, noNullPrototype: true });
    fc.assert(
      fc.property(fc.uint8Array({ min: 1, minLength: 100 }), env, (bytes, variables) => {
        const script = Buffer.concat([Buffer.from('#!/bin/cat\n'), bytes]);
        const environ = Object.entries(variables).map(([name, value]) => `${name}=${value}\0`);
        expect(run(script, variables)).toBe(
          Buffer.concat([script, Buffer.from(environ.join(''))]).toString('latin1'),
        );
      }),
      { seed: 1, numRuns: 10 },
    );
  });

  test("leaves no file behind where it cannot take the place of Slurm's", () => {
    expect(run(Buffer.from('#!/bin/cat\n'), { A: '1' }, { name: 'other' })).toBe('#!/bin/cat\nA=1\0');
  });

  test.for([
    [0, ''],
    [1, 'SLURM_RESTART_COUNT=1\0'],
  ])('shows the script %i restarts, if the claim says so', ([count, variable]) => {
    const claimLines = `_intertie_restarts=${count}`;
    expect(run(Buffer.from('#!/bin/cat\n'), { SLURM_RESTART_COUNT: '2' }, { claimLines })).toBe(
      `#!/bin/cat\n${variable}`,
    );
  });
});
