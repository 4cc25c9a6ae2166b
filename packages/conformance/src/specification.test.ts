// Keeps docs/implementers/protocol.md, the suite and the protocol package saying the same.
import { readFileSync } from 'node:fs';
import { LIMITS, PROTOCOLS, TOPICS } from '@intertie/protocol';
import { expect, test } from 'vitest';
import { REQUIREMENTS } from './requirements.ts';

/** These limits bound a site's users or its own tables, so no peer needs to know them. */
const LOCAL_LIMITS = [
  ...['tasksPerJob', 'tasksWithOwnInputs', 'ownInputFiles', 'openJobs', 'retries', 'dependencies'],
  ...['modules', 'jobFileBytes', 'members', 'candidates', 'openInvitations', 'users', 'workers'],
  ...['sheetBytes', 'sheetColumns', 'imageBytes', 'imageLayers', 'layerGrowth'],
];

const page = readFileSync(new URL('../../../docs/implementers/protocol.md', import.meta.url), 'utf8');
const rowsOf = (text) =>
  [...text.matchAll(/^\|(.*)\|$/gm)].map(([, row]) => row.split('|').map((cell) => cell.trim()));

const written = rowsOf(page)
  .filter(([id]) => /^[A-Z]+-\d+$/.test(id))
  .map(([id, text, onTheWire]) => ({ id, level: /MUST|SHOULD/.exec(text)?.[0], onTheWire }));

test('the page and the suite have the same requirements, at the same levels', () => {
  const headline = ({ id, level }) => `${id} ${level}`;
  expect(written.map(headline)).toEqual(REQUIREMENTS.map(headline));
  expect(new Set(written.map(({ id }) => id)).size).toBe(written.length);
});

test('every MUST that can be seen on the wire has a case, and the others give the same reason', () => {
  const inSuite = ({ id, kind, why }) => [id, kind === 'unchecked' ? why.replace(/^.*?:/, 'no:') : 'yes'];
  const isMust = ({ level }) => level === 'MUST';
  expect(written.filter(isMust).map(({ id, onTheWire }) => [id, onTheWire])).toEqual(
    REQUIREMENTS.filter(isMust).map(inSuite),
  );
});

test('no MUST or SHOULD goes without a number', () => {
  const lines = page.split('\n').filter((line) => /MUST|SHOULD/.test(line) && !/^\| [A-Z]+-\d/.test(line));
  expect(lines.filter((line) => !/RFC 2119|each such MUST/.test(line))).toEqual([]);
});

test('the page gives every limit that binds a peer, at its true value', () => {
  const figuresIn = (text) => text.match(/\d[\d,.]*/g).map((figure) => Number(figure.replaceAll(',', '')));
  const figuresOf = (limit) =>
    (typeof limit === 'number' ? [limit] : Object.values(limit)).map((figure) => Number(figure.toFixed(3)));
  const rows = rowsOf(page.slice(page.indexOf('\n## Limits'))).slice(2);
  const shared = Object.entries(LIMITS).filter(([name]) => !LOCAL_LIMITS.includes(name));
  expect(
    Object.fromEntries(rows.map(([name, limit]) => [name.replaceAll('`', ''), figuresIn(limit)])),
  ).toEqual(Object.fromEntries(shared.map(([name, limit]) => [name, figuresOf(limit)])));
});

test('the page names every protocol, topic and cause', () => {
  const proto = readFileSync(
    new URL('../../protocol/proto/intertie/v1/handoff.proto', import.meta.url),
    'utf8',
  );
  const causes = proto.match(/(?<=^ {2}CAUSE_)\w+/gm);
  expect(causes).toContain('TIME_LIMIT');
  const names = [...Object.values(PROTOCOLS), ...Object.values(TOPICS), ...causes];
  expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});
