// The users of a gateway's own cluster are known by their Unix accounts.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { HOME_AND_PARTNER, TravelSites } from '../../scripts/support/travel-sites.ts';

const SOCKET = '/srv/slurm/home/munge/socket';

describe.skipIf(!inject('travelSites'))('a Unix account', () => {
  const sites = new TravelSites(mkdtempSync(join(tmpdir(), 'intertie-test-')), {
    sites: HOME_AND_PARTNER.sites.slice(0, 1),
    users: { home: ['ada', 'bob', 'carol', 'admin'] },
  });
  const refusalOf = async (account, words = 'jobs') =>
    (await sites.attempt(account, `intertie ${words}`)).stderr;
  const logIn = (credential) =>
    `node -e 'fetch("http://127.0.0.1:4851/v1/unix-accounts/login", { method: "POST", body: JSON.stringify({ credential: process.argv[1] }),
      headers: { "content-type": "application/json" } }).then(({ status }) => console.log(status))' "${credential}"`;

  beforeAll(() => sites.up());
  afterAll(() => sites.remove());

  test('needs no token, and reaches only its own jobs, whatever its variables say', async () => {
    const id = await sites.run('ada', 'intertie submit -- id');
    expect(JSON.parse(await sites.administer('home', `status ${id} --json`)).owner).toBe('ada');
    const asBob = await sites.attempt('bob', `USER=ada LOGNAME=ada intertie cancel ${id}`);
    expect(asBob).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/no job/i) });
    await sites.run('ada', `intertie wait ${id}`);
  });

  test('is no administrator, even if it is root or is called admin', async () => {
    expect(await refusalOf('root', 'users list')).toMatch(/Only the site's administrator/);
    expect(await refusalOf('admin')).toMatch(/cannot be a user's name/);
  });

  test('is proved only by a fresh credential that was made for a login', async () => {
    const credential = (purpose) => sites.run('bob', `munge -S ${SOCKET} -s '${purpose}'`);
    expect(await sites.run('bob', logIn(await credential('another service')))).toBe('400');
    const once = logIn(await credential('intertie login'));
    expect([await sites.run('bob', once), await sites.run('bob', once)]).toEqual(['200', '401']);
  });

  test('can be refused, and admitted again', async () => {
    await sites.administer('home', 'users refuse bob');
    expect(await refusalOf('bob')).toMatch(/has refused the account bob/);
    expect(await sites.administer('home', 'users list')).toMatch(/bob .* refused/);
    await sites.administer('home', 'users admit bob');
    await sites.run('bob', 'intertie jobs');
  });

  test('shares a name with the holder of a token only if the administrator says so', async () => {
    await sites.administer('home', 'users add carol');
    expect(await refusalOf('carol')).toMatch(/users admit carol/);
    await sites.administer('home', 'users admit carol');
    await sites.run('carol', 'intertie jobs');
    await expect(sites.administer('home', 'users add ada')).rejects.toThrow(/is a user already/);
  });

  test("sends nothing to another user's server on the gateway's port", async () => {
    await sites.killGateway('home');
    await sites.run(
      'bob',
      `python3 -m http.server -b 127.0.0.1 4851 >/dev/null 2>requests &
      until ss -Hltn sport = 4851 | grep -q .; do sleep 0.1; done`,
    );
    expect(await refusalOf('ada')).toMatch(/held by another account/);
    expect(await sites.run('bob', 'cat requests')).toBe('');
  });
});
