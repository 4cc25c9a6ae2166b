import { codecs } from '@intertie/protocol';
import { describe, expect, test } from 'vitest';
import { rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { tagMeeting } from '../resources/tags.ts';

const tagRules = (keptTo = {}, defaults = []) =>
  rulesWith({ tags: { defaults, keptTo: new Map(Object.entries(keptTo)) } });
const needing = (tag, rest) => ({ needs: { tags: [tag] }, ...rest });

/** The tags with which the host launched the job's task. */
function tagsGiven(origin, host, tag) {
  origin.finish(origin.submit(needing(tag, { sites: [host.name] })));
  return host.launches.at(-1).needs.tags;
}

describe('versions', () => {
  const offered = [
    'samtools/1.9',
    'samtools/1.19.2',
    'samtools/1.19.10',
    'samtools/1.190',
    'bwa',
    'bwa/2',
    'r-4.3',
  ];

  test.each([
    ['samtools', [], 'samtools/1.190'],
    ['samtools', ['samtools/1.9'], 'samtools/1.9'],
    ['samtools/1.19', ['samtools/1.9'], 'samtools/1.19.10'],
    ['samtools/1.19', ['samtools/1.19.2'], 'samtools/1.19.2'],
    ['samtools/1.1', [], undefined],
    ['samtools/1.19.2.1', [], undefined],
    ['sam', [], undefined],
    ['bwa', [], 'bwa'],
    ['bwa/1', [], undefined],
    ['r/4.3', [], 'r-4.3'],
  ])('%s, with the defaults %j, gets %s', (wanted, defaults, given) => {
    expect(tagMeeting(wanted, offered, defaults)).toBe(given);
  });

  test('the host chooses the version, for its guests and its own users, and tells the task', () => {
    const { a, h } = new World({ a: {}, h: { tags: offered, rules: tagRules({}, ['samtools/1.9']) } });
    expect(tagsGiven(a, h, 'samtools')).toEqual(['samtools/1.9']);
    expect(tagsGiven(h, h, 'samtools/1.19')).toEqual(['samtools/1.19.10']);
    expect(h.launches.at(-1).env).toContain('INTERTIE_TAG_VERSIONS=samtools/1.19.10');
    expect(() => a.submit(needing('samtools/1.2'))).toThrow(
      'h lacks the tag samtools/1.2, but has samtools/1.9, samtools/1.19.2, samtools/1.19.10, samtools/1.190',
    );
  });

  test('the first release can read and match what is sent to it', () => {
    const world = new World({ a: {}, h: { tags: ['samtools/1.19', 'r-4.3'] } });
    const sent = { advert: '', offer: '' };
    world.tamper = (message) => {
      sent[message.kind] += Buffer.from(codecs.peerMessage.encode(message)).toString('latin1');
      return true;
    };
    for (const tag of ['samtools/1.19', 'r/4.3']) tagsGiven(world.a, world.h, tag);
    expect(sent.advert).toContain('samtools+v+1.19');
    expect(sent.offer).toContain('samtools+v+1.19');
    expect(sent.offer).toContain('r-4.3');
    expect(world.a.peer('h').profile.tags).toContain('samtools');
  });
});

describe('a tag that is kept to some partners', () => {
  const tags = ['matlab/2023', 'matlab/2024', 'gaussian'];
  const host = { tags, rules: tagRules({ 'matlab/2024': ['A'], gaussian: [] }, ['matlab/2024']) };

  test('is known to them alone, and a bare name does not lead others to it', () => {
    const { a, b, h } = new World({ a: {}, b: {}, h: host });
    expect(b.peer('h').profile.tags).toEqual(['matlab/2023', 'matlab']);
    expect(tagsGiven(a, h, 'matlab')).toEqual(['matlab/2024']);
    expect(tagsGiven(b, h, 'matlab')).toEqual(['matlab/2023']);
    expect(tagsGiven(h, h, 'gaussian')).toEqual(['gaussian']);
    expect(() => b.submit(needing('matlab/2024'))).toThrow(
      'h lacks the tag matlab/2024, but has matlab/2023.',
    );
    expect(() => a.submit(needing('gaussian'))).toThrow('h lacks the tag gaussian.');
  });

  test('is declined to an origin that has missed the reload', () => {
    const world = new World({ a: {}, h: host });
    world.tamper = ({ kind }) => kind !== 'terms';
    world.h.administer('applyRules', tagRules({ 'matlab/2024': [] }));
    world.a.submit(needing('matlab/2024'));
    world.run(5_000);
    expect(world.said()).toContain('h>a declined 1 unfit');
    expect(world.h.launches).toEqual([]);
  });

  test.each(['reload', 'restart'])('is taken from a guest that has not started by a %s', (how) => {
    const world = new World({ a: {}, h: host });
    const { a, h } = world;
    const inputs = { manifest: { hash: '1'.repeat(64), bytes: 1 }, bytes: 1 };
    a.submit(needing('matlab/2024', { work: { inputs } }));
    world.runUntil(() => h.transfers.length > 0);
    h.settings.rules = tagRules({ 'matlab/2024': [] });
    if (how === 'reload') h.administer('applyRules', h.settings.rules);
    else world.restart(h);
    world.run(60_000);
    expect(h.launches).toEqual([]);
    expect(a.peer('h').profile.tags).not.toContain('matlab/2024');
  });

  test('has its misspelt partners named', () => {
    const { h } = new World({ a: {}, h: { tags, rules: tagRules({ gaussian: ['a', 'fysics'] }) } });
    expect(h.administer('unknownNames')).toEqual(['fysics']);
  });
});
