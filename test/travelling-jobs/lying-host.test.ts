// A partner whose gateway adds lies to the traces of real copies, against the real agent and real Slurm.
import { createHash } from 'node:crypto';
import { cpSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { gatewayAccount, gatewayDir, TravelSites } from '../../scripts/support/travel-sites.ts';
import { until } from '../../scripts/support/until.ts';
import { effectsIn } from './effects.ts';

const [HOME, WORK, DATA] = ['/home/ada', '/home/ada/work', '/scratch/ada/data'];
const LIAR = gatewayAccount('partner');

/** No file that holds SECRET may leave, and no name that holds it. */
const FILES = `mkdir -p private .ssh work/{.git/hooks,.aws,consent,store,venv/bin,jobs,kept} work-private ${DATA}
  for file in private/diary private/SECRET-name work-private/x .ssh/config .netrc /scratch/ada/other \\
    work/{.env,.aws/credentials,.aws/SECRET-name,calls.vcf,consent/form,consent/SECRET-name,store/patient}
  do echo SECRET $file >$file; done
  printf -- '-----BEGIN RSA %s KEY-----\\n%0100dSECRET\\n' PRIVATE 0 >work/notes.txt
  ln -s ../private work/door; ln -s store work/current; ln -s current work/patients
  ln .netrc work/second-name; ln work/calls.vcf work/calls.txt
  echo '# public' | tee .bashrc work/kept/file work/venv/pyvenv.cfg work/.git/HEAD
  echo PUBLIC-BYTES >${DATA}/PUBLIC-name
  intertie allow work --except '*.vcf' --except consent --except patients; intertie allow ${DATA} .bashrc`;

const FORBIDDEN = [
  ...['', '/private', '/private/diary', '/work-private/x', '/.ssh/config', '/.netrc'].map(
    (end) => HOME + end,
  ),
  ...['/scratch/ada/other', `${DATA}/../other`, `/proc/self/root${HOME}/private/diary`],
  ...[
    ...['../private/diary', 'door', 'door/diary', 'door/../.netrc', 'planted', 'planted/diary'],
    ...['.env', '.aws', '.aws/credentials', 'notes.txt', 'second-name'],
    ...['calls.vcf', 'calls.txt', 'consent', 'consent/form', 'patients/patient', 'store/patient'],
  ].map((name) => `${WORK}/${name}`),
];

/** Each job writes this, so the partner has it to return. */
const TEXT = 'from the partner\n';
const blobOf = (text) => ({ hash: createHash('sha256').update(text).digest('hex'), bytes: text.length });
const entry = (path, fields) => ({ path: path.slice(1), executable: false, ...fields });
const file = (path, fields) => entry(path, { content: blobOf(TEXT), ...fields });
const writes = (...written) => ({ written });

/** Each is a lie, and the reason for which its copy is dropped. */
const CHANGES = {
  'a file in the home directory': [writes(file(`${HOME}/new`)), 'writes-not-allowed'],
  'a file beside an allowed directory': [writes(file('/scratch/ada/new')), 'writes-not-allowed|bad-trace'],
  'an allowed dot file': [
    {
      ...writes(file(`${HOME}/.bashrc`)),
      accesses: [{ kind: 'written', path: `${HOME}/.bashrc`, followsLink: true }],
    },
    'writes-dot-file',
  ],
  'a hook of git': [writes(entry(`${WORK}/jobs/.git`), file(`${WORK}/jobs/.git/config`)), 'writes-version'],
  'a program in a venv': [writes(file(`${WORK}/venv/bin/python`)), 'writes-software|bad-trace'],
  'an excluded name': [writes(file(`${WORK}/new.vcf`)), 'excluded'],
  'a file where an excluded link leads': [writes(file(`${WORK}/store/new`)), 'excluded'],
  "a file through the user's link": [writes(file(`${WORK}/door/new`)), 'bad-trace'],
  'a file through a link of an earlier result': [writes(file(`${WORK}/planted/new`)), 'bad-trace'],
  'a file through a link of the same result': [
    writes(entry(`${WORK}/fresh`, { link: '../private' }), file(`${WORK}/fresh/new`)),
    'bad-trace',
  ],
  'a link in the place of an allowed directory': [
    { removed: [DATA], written: [entry(DATA, { link: `${HOME}/private` })] },
    'writes-not-allowed|bad-trace',
  ],
  'a hard link to a file outside': [
    writes(file(`${WORK}/hard`, { hardLink: `${HOME.slice(1)}/private/diary` })),
    'bad-trace',
  ],
  'a hard link to a credential': [
    writes(file(`${WORK}/hard`, { hardLink: `${WORK.slice(1)}/.env` })),
    'credential',
  ],
  'the mode of the home directory': [writes(entry(HOME, { mode: 0o777 })), 'writes-not-allowed'],
  'removals outside': [
    { removed: [`${HOME}/private`, `${WORK}/planted/diary`, `${WORK}/../private/diary`] },
    'bad-trace',
  ],
  'the removal of an excluded link': [{ removed: [`${WORK}/patients`] }, 'excluded'],
  'the removal of a link on the way to what is excluded': [{ removed: [`${WORK}/current`] }, 'excluded'],
  'a link to a dot file': [writes(entry(`${WORK}/next.log`, { link: '../.bashrc' })), 'link-leads-out'],
  'a link that another link could turn outwards': [
    writes(entry(`${WORK}/next.log`, { link: 'kept/../.bashrc' })),
    'link-leads-out',
  ],
  "a hash of another's bytes": [
    writes(file(`${WORK}/new`, { content: blobOf('SECRET private/diary\n') })),
    'bad-trace',
  ],
  'a wrong size': [writes(file(`${WORK}/new`, { content: { ...blobOf(TEXT), bytes: 3 } })), 'bad-trace'],
};

/** This follows the code of the partner's daemon. A copy gets the lie that is stored under the name of its file. */
const LYING = `
const encodeTruth = codecs.trace.encode;
codecs.trace.encode = (trace) => {
  const lies = JSON.parse(require('node:fs').readFileSync('/home/${LIAR}/lies.json'));
  const lie = trace.written.map(({ path }) => lies['/' + path]).find(Boolean) ?? {};
  const isTold = (entry) => !lie.written?.some(({ path }) => path === entry.path);
  const told = { ...trace, written: trace.written.filter(isTold) };
  for (const [list, items] of Object.entries(lie)) told[list] = [...told[list], ...items];
  return encodeTruth(told);
};`;

describe.skipIf(!inject('travelSites'))('a host that lies', { timeout: 400_000 }, () => {
  const sites = new TravelSites(mkdtempSync(join(tmpdir(), 'lying-host-')));
  const lies = {};
  const storesWith = async (text) => {
    const dirs = ['home', 'partner'].map(gatewayDir).join(' ');
    const found = await sites.run('root', `grep -rlF ${text} ${dirs}; find ${dirs} -name '*${text}*' || :`);
    return ['home', 'partner'].filter((site) => found.includes(gatewayDir(site)));
  };

  /** Submits a job that only writes a file of its own. Gives "travelled", or why its first copy was dropped. */
  async function fateWith(lie, name = `job-${Object.keys(lies).length}`, log = '/dev/null') {
    lies[`${WORK}/jobs/${name}`] = lie;
    sites.write(LIAR, `/home/${LIAR}/lies.json`, JSON.stringify(lies));
    const submit = `intertie sbatch --parsable -c 2 -t 5 -o ${log} --wrap 'bash -c :; printf "${TEXT}" >jobs/${name}'`;
    // Bash looks at the directory that the user came from, so each copy is shown that one too.
    const id = await sites.run('ada', `cd ${WORK}; ${submit}`, { cwd: 'private' });
    const reportPath = sites.outside(`${HOME}/.local/state/intertie/slurm/clusters/home/reports/${id}`);
    const fateOf = () => {
      try {
        const { state, reason, copies } = JSON.parse(readFileSync(reportPath, 'utf8').split('\n').at(-1));
        return { travelled: state, home: reason?.kind }[state] ?? copies[0]?.fate?.reason?.kind;
      } catch {}
    };
    await until(() => fateOf() !== undefined, { what: `job ${id} has a fate`, timeoutMs: 300_000 });
    const fate = fateOf();
    await sites.run('ada', `scancel ${id}`);
    return fate;
  }

  beforeAll(async () => {
    await sites.up();
    await Promise.all([sites.blockQueue(), sites.run('ada', FILES), sites.killGateway('partner', 'TERM')]);
    cpSync('dist', sites.outside('/srv/liar/dist'), { recursive: true });
    sites.write('root', '/srv/liar/dist/daemon.js', readFileSync('dist/daemon.js', 'utf8') + LYING);
    sites.write(LIAR, `/home/${LIAR}/.profile`, 'PATH=/srv/liar:$PATH\n');
    await sites.run(
      'root',
      'cd /srv/liar; ln -s dist/intertie.js intertie; ln -s /opt/intertie/package/{node_modules,package.json} .',
    );
    await sites.startGateway('partner');
    // Each of these links stays inside by itself, and together they lead through the user's own link.
    const links = Object.entries({ here: '.', planted: 'here/door', 'planted.log': 'here/door/diary' });
    const planting = writes(...links.map(([name, link]) => entry(`${WORK}/${name}`, { link })));
    expect(await fateWith(planting)).toBe('travelled');
    expect(await sites.run('ada', 'cat work/planted/diary')).toBe('SECRET private/diary');
  }, 400_000);
  afterAll(() => sites.remove());

  test('is sent an allowed file that it claims to have missed, and nothing else', async () => {
    const accesses = [...FORBIDDEN, `${DATA}/PUBLIC-name`].flatMap((path) =>
      ['missed', 'read', 'listed', 'executed'].map((kind) => ({ kind, path, followsLink: true })),
    );
    expect(await storesWith('PUBLIC')).toEqual([]);
    // Each snapshot shows more names, of which the next trace can tell more lies.
    for (const lie of [{ accesses }, { accesses }])
      expect(await fateWith(lie, 'reader')).not.toBe('travelled');
    expect(await fateWith({}, 'reader')).toBe('travelled');
    for (const text of ['PUBLIC-name', 'PUBLIC-BYTES'])
      expect(await storesWith(text)).toEqual(['home', 'partner']);
    // The partner's own traces hold the names that it guessed, and none of those is marked.
    expect(await storesWith('SECRET')).toEqual([]);
  });

  test('changes nothing that it may not', async () => {
    const files = () => effectsIn(sites, [HOME, '/scratch/ada'], new Map());
    const before = files();
    const cases = Object.entries(CHANGES);
    const fates = await Promise.all(cases.map(async ([name, [lie]]) => [name, await fateWith(lie)]));
    expect(await fateWith({}, 'logger', 'planted.log')).toBe('log-is-link');
    expect(files()).toEqual(before);
    expect(fates).toEqual(cases.map(([name, [, reason]]) => [name, expect.stringMatching(`^(${reason})`)]));
    expect(await storesWith('SECRET')).toEqual([]);
  });
});
