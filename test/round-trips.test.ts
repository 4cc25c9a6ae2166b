// What a writer writes, its parser reads. The wire's messages and frames have their round trips elsewhere.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseArray } from '../packages/cli/src/arguments/job-values.ts';
import { readUserList } from '../packages/cli/src/arguments/user-list.ts';
import { asHeaderWord, readHeader } from '../packages/cli/src/sbatch/header.ts';
import { formatDuration, formatSize, parseDuration, parseSize } from '../packages/common/src/index.ts';
import { IndexSet, normaliseRanges } from '../packages/core/src/index.ts';
import { parseConfig } from '../packages/daemon/src/config/load.ts';
import { configText } from '../packages/daemon/src/config/template.ts';
import {
  codecs,
  findPathConflict,
  globMatcher,
  parentsOf,
  pathProblem,
  readInvitation,
  writeInvitation,
} from '../packages/protocol/src/index.ts';

const holds = (arbitrary, check) =>
  fc.assert(
    fc.property(arbitrary, (value) => void check(value)),
    { seed: 1, numRuns: 200 },
  );
const textOf = (characters) => fc.string({ unit: fc.constantFrom(...characters), minLength: 1 });
const name = fc.stringMatching(/^[a-z][\w.+-]{0,20}$/);
const hash = fc
  .uint8Array({ minLength: 32, maxLength: 32 })
  .map((bytes) => Buffer.from(bytes).toString('hex'));
const anyText = fc.string({ unit: 'binary', minLength: 1 });

test('durations and sizes, to within their rounding', () =>
  holds(fc.integer({ min: 0, max: 2 ** 50 }), (amount) => {
    expect(Math.abs(parseDuration(formatDuration(amount)) - amount)).toBeLessThanOrEqual(amount / 20);
    expect(Math.abs(parseSize(formatSize(amount)) - amount)).toBeLessThanOrEqual(amount / 20);
  }));

test('arrays, however their ranges overlap', () => {
  const range = fc.record({ first: fc.nat(50), span: fc.nat(30), step: fc.integer({ min: 1, max: 7 }) });
  holds(fc.array(range, { minLength: 1 }), (ranges) => {
    const text = ranges.map(({ first, span, step }) => `${first}-${first + span}:${step}`).join(',');
    const indices = new IndexSet(normaliseRanges(parseArray(text).indices));
    const isMeant = (index) =>
      ranges.some(
        ({ first, span, step }) => index >= first && index <= first + span && (index - first) % step === 0,
      );
    expect(Array.from({ length: indices.size }, (_, at) => indices.at(at))).toEqual(
      [...Array(81).keys()].filter(isMeant),
    );
  });
});

test('the words of an #INTERTIE line', () =>
  holds(fc.array(textOf('ab \t#"\'\\$*=-é')), (words) => {
    const [line] = readHeader(`#INTERTIE ${words.map(asHeaderWord).join(' ')}`, expect.unreachable);
    expect(line.words).toEqual(words);
  }));

test('invitations', () =>
  holds(
    fc.record({
      inviter: fc.stringMatching(/^[A-Za-z0-9]{1,64}$/),
      addresses: fc.array(anyText, { minLength: 1 }),
      secret: hash,
    }),
    (invitation) => expect(readInvitation(writeInvitation(invitation))).toEqual(invitation),
  ));

test('manifests', () => {
  const path = anyText.filter((text) => !pathProblem(text) && !text.includes('/'));
  const entry = fc.record({
    path,
    content: fc.option(fc.record({ hash, bytes: fc.nat() }), { nil: undefined }),
    executable: fc.boolean(),
  });
  holds(fc.uniqueArray(entry, { selector: (each) => each.path }), (entries) =>
    expect(codecs.manifest.decode(codecs.manifest.encode({ entries }))).toEqual({ entries }),
  );
});

test('paths clash exactly when a file is the parent of another', () => {
  const path = fc
    .array(fc.constantFrom('a', 'a.', 'a0', 'b'), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join('/'));
  const entry = fc.record({ path, content: fc.constantFrom(true, undefined) });
  holds(fc.uniqueArray(entry, { selector: (each) => each.path }), (entries) => {
    const parents = entries.flatMap((each) => parentsOf(each.path));
    const clashes = entries
      .filter((each) => each.content && parents.includes(each.path))
      .map((each) => each.path);
    expect(clashes.length > 0 ? clashes : [undefined]).toContain(findPathConflict(entries));
  });
});

test('a glob with its marks escaped matches its own name and no other', () =>
  holds(textOf('ab*?[]!-\\é😀'), (path) => {
    const matches = globMatcher(path.replace(/[*?[\\]/g, '\\$&'));
    expect([path, `${path}/x`, `${path}c`, `c${path}`].map(matches)).toEqual([true, true, false, false]);
  }));

test('intertie.toml, as `init` writes it', () =>
  holds(
    fc.record({ name, cpus: fc.integer({ min: 1, max: 1e6 }), port: fc.nat(65_535) }),
    ({ port, ...site }) =>
      expect(parseConfig(configText({ ...site, api: `127.0.0.1:${port}` }), 'intertie.toml')).toMatchObject({
        name: site.name,
        resources: { cpus: site.cpus },
        api: { listen: { port } },
      }),
  ));

test('lists of users, however they are saved', () => {
  const saving = fc.record({
    users: fc.array(name, { minLength: 1 }),
    delimiter: fc.constantFrom(...',;\t|'),
    lineEnd: fc.constantFrom('\n', '\r\n', '\r', '\n\n'),
    encoding: fc.constantFrom('utf8', 'utf16le'),
  });
  holds(saving, ({ users, delimiter, lineEnd, encoding }) => {
    const rows = [['Name', 'User'], ...users.map((user) => ['"A. B."', user])];
    const text = `\uFEFF${rows.map((row) => row.join(delimiter)).join(lineEnd)}`;
    expect(readUserList(Buffer.from(text, encoding), 'users.csv')).toEqual(users);
  });
});
