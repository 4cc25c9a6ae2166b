import type { Access, ManifestEntry } from '@intertie/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWithin } from '../rules/path-rules.ts';
import { judgeCopy } from './judge-copy.ts';
import { finishedCopy, rulesOf, WORK_DIR } from './testing/copies.ts';
import { blobOf, ModelFiles } from './testing/model-files.ts';
import { type Command, ModelJob } from './testing/model-job.ts';

const MOUNTS = [{ path: WORK_DIR, isWritable: true }];

const joined = (names: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...names), { minLength: 1, maxLength }).map((parts) => parts.join('/'));
const plainPath = fc.oneof(joined(['a', 'b', 'c'], 1), joined(['a', 'b', 'c'], 2));
const path = fc.oneof(
  { weight: 8, arbitrary: plainPath },
  { weight: 1, arbitrary: fc.tuple(plainPath, plainPath).map((both) => both.join('/../')) },
);
const command: fc.Arbitrary<Command> = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({
      name: fc.constantFrom('cat', 'stat', 'ls', 'write', 'append', 'mkdir', 'rm', 'chmod'),
      path,
    }),
  },
  { weight: 1, arbitrary: fc.record({ name: fc.constantFrom('mv', 'ln'), path, other: path }) },
);
const commands = (maxLength: number) => fc.array(command, { maxLength, size: 'max' });

/** No path of the model leaves the job's directory, except through a link that was moved up. */
function homeAfter(history: Command[]): ModelFiles {
  const home = new ModelFiles({ [`${WORK_DIR}/a/a`]: 'one', [`${WORK_DIR}/b`]: 'two' });
  new ModelJob(home, WORK_DIR).run(history);
  return home;
}

test('delivering an accepted copy leaves what running the job at home would', () => {
  let delivered = 0;
  const property = fc.property(
    commands(8),
    fc.array(plainPath, { maxLength: 2 }),
    commands(7),
    commands(2),
    (history, partial, job, edits) => {
      const home = homeAfter(history);
      const unsent = partial
        .map((each) => `${WORK_DIR}/${each}`)
        .filter((each) => home.entryAt(each)?.type !== 'link');
      const snapshot = home.snapshot(MOUNTS, unsent);
      const copy = new ModelJob(snapshot.files.clone(), WORK_DIR).run(job);
      new ModelJob(home, WORK_DIR).run(edits);
      const verdict = judgeCopy(finishedCopy(snapshot, copy.trace), rulesOf(), home);
      if (verdict.kind === 'dropped') return;
      // To miss a directory that both have made is accepted, since the job would have missed it a moment sooner.
      const isMadeByBoth = verdict.copy.changes.some(
        ({ kind, path }) => kind === 'directory' && home.entryAt(path),
      );
      if (isMadeByBoth && copy.log.includes('failed')) return;

      const expected = home.clone();
      expect(copy.log).toBe(new ModelJob(expected, WORK_DIR).run(job).log);
      home.apply(verdict.copy.changes);
      expect(home.describe()).toEqual(expected.describe());
      if (verdict.copy.changes.length > 0) delivered++;
    },
  );
  fc.assert(property, { seed: 17, numRuns: 2_000 });
  expect(delivered).toBeGreaterThan(300);
});

test('a copy that was sent everything, and that appends to nothing, is accepted if home is as it was', () => {
  const inside = commands(7).map((all) =>
    all.filter((each) => each.name !== 'append' && !JSON.stringify(each).includes('..')),
  );
  const property = fc.property(inside, inside, (history, job) => {
    const home = homeAfter(history);
    const snapshot = home.snapshot(MOUNTS, []);
    const { trace } = new ModelJob(snapshot.files.clone(), WORK_DIR).run(job);
    expect(judgeCopy(finishedCopy(snapshot, trace), rulesOf(), home)).not.toHaveProperty('reason');
  });
  fc.assert(property, { seed: 17, numRuns: 500 });
});

test('whatever a host reports, nothing changes but ordinary files of the allowed directory', () => {
  const protectedFiles = {
    '/home/ada/.bashrc': 'start-up',
    '/home/ada/thesis/text': 'thesis',
    '/apps/tool': 'program',
    [`${WORK_DIR}/a/.git/config`]: 'version control',
    [`${WORK_DIR}/b/private`]: 'excepted',
  };
  const names = [
    'a',
    'b',
    'c',
    '.git',
    'config',
    'private',
    'out',
    'text',
    '.bashrc',
    'thesis',
    'tool',
    '..',
  ];
  const tops = fc.constantFrom(WORK_DIR, WORK_DIR, WORK_DIR, '/home/ada', '/apps');
  const anyPath = fc.oneof(
    {
      weight: 6,
      arbitrary: fc.tuple(tops, fc.oneof(joined(names, 1), joined(names, 3))).map((both) => both.join('/')),
    },
    fc.constantFrom(WORK_DIR, ...Object.keys(protectedFiles)),
  );
  const lie = blobOf('lie');
  const fields = fc.oneof(
    fc.constantFrom({}, { content: lie }, { mode: 0o777 }, { unsentBytes: 8, mode: 0o777 }),
    anyPath.map((link) => ({ link })),
    anyPath.map((target) => ({ content: lie, hardLink: target.slice(1) })),
  );
  const entry = fc
    .tuple(anyPath, fields)
    .map(([at, rest]): ManifestEntry => ({ path: at.slice(1), executable: false, ...rest }));
  const kinds = ['written', 'removed', 'touched', 'read'] as const;
  const access: fc.Arbitrary<Access> = fc.record({
    kind: fc.constantFrom(...kinds),
    path: anyPath,
    followsLink: fc.boolean(),
  });
  const trace = fc.record({
    accesses: fc.array(access, { maxLength: 1 }),
    written: fc.array(entry, { minLength: 1, maxLength: 3 }),
    removed: fc.array(anyPath, { maxLength: 1 }),
  });
  const isOrdinary = (at: string) =>
    isWithin(WORK_DIR, at) && at !== WORK_DIR && !/\/(\.git|private|\.\.)(\/|$)/.test(at);
  let delivered = 0;
  const property = fc.property(trace, (claims) => {
    const home = new ModelFiles({
      ...protectedFiles,
      [`${WORK_DIR}/out`]: '-> ../thesis',
      [`${WORK_DIR}/c`]: 'data',
    });
    const mounts = [...MOUNTS, { path: '/home/ada', isWritable: true }, { path: '/apps', isWritable: false }];
    const snapshot = home.snapshot(mounts, ['/home/ada', `${WORK_DIR}/b/private`]);
    const verdict = judgeCopy(finishedCopy(snapshot, claims), rulesOf(), home);
    if (verdict.kind === 'dropped') return;

    const others = () =>
      home
        .describe()
        .filter(
          (line) => !isOrdinary(line.split(' ')[0] as string) && !line.startsWith(`${WORK_DIR} directory`),
        );
    const before = others();
    home.apply(verdict.copy.changes);
    expect(others()).toEqual(before);
    for (const change of verdict.copy.changes)
      if (change.kind === 'hard-link') expect(change.target).toSatisfy(isOrdinary);
    delivered++;
  });
  fc.assert(property, { seed: 17, numRuns: 3_000 });
  expect(delivered).toBeGreaterThan(30);
});
