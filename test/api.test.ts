import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { endpointOf, gatewayEvent } from '@intertie/api';
import { Validator } from '@seriousme/openapi-schema-validator';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { intertie, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';
import { ask, follow, newUser } from './support/users.ts';

const net = new Federation();
let [alice, bob, root, document, routes, held] = [];

/** A job that runs until the test's word. */
const gated = (name) => ({ command: ['sh', '-c', net.gate(name)], tags: ['gate'], localOnly: true });
const quick = (word = 'true') => ({ command: [word], localOnly: true });
/** A job that stays waiting, and so costs nothing. */
const parked = (name) => ({ ...quick(), name, after: [held.id] });
const ids = (jobs) => jobs.map(({ id }) => id);

beforeAll(async () => {
  await net.up([4, 1]);
  [alice, bob, root] = [
    await newUser(net.a, 'alice'),
    await newUser(net.a, 'bob'),
    await newUser(net.a, 'root', 'admin'),
  ];
  held = await alice.client.submit({ ...gated('never'), name: 'private-to-alice' });
  document = JSON.parse((await ask(net.a, 'GET', '/v1/openapi.json')).body);
  routes = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([verb, operation]) => {
      const values = { id: held.id, index: 0, hash: 'a'.repeat(64), stream: 'stdout' };
      const [method, url] = [
        verb.toUpperCase(),
        path.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? 'x'),
      ];
      const access = operation.security ? (operation.security[0]?.token[0] ?? 'anyone') : 'user';
      return {
        name: `${method} ${path}`,
        operation,
        access,
        call: (options) => ask(net.a, method, url, options),
      };
    }),
  );
});
afterAll(() => net.down());

async function expectAll(chosen, options, status, message) {
  expect(chosen.length).toBeGreaterThan(3);
  for (const { name, call } of chosen)
    expect(await call(options), name).toMatchObject({ status, body: expect.stringMatching(message) });
}

describe('the OpenAPI document', () => {
  test('is valid', async () => {
    expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
    expect(new Set(routes.map(({ operation }) => operation.operationId)).size).toBe(routes.length);
  });

  test('describes every route and its reply', () => {
    for (const { name, operation } of routes) {
      expect(operation.summary, name).toBeTruthy();
      expect(Object.keys(operation.responses[200]?.content ?? {}), name).toHaveLength(1);
    }
    const { parameters, requestBody } = document.paths['/v1/jobs'].post;
    expect(parameters).toMatchObject([{ in: 'header', name: 'idempotency-key' }]);
    expect(requestBody.content['application/json'].schema.required).toEqual(['command']);
  });
});

describe('every route', () => {
  const aboutOneJob = ({ name }) => name.includes(' /v1/jobs/{id}');
  const namesWith = (access) =>
    routes
      .filter((route) => route.access === access && !aboutOneJob(route))
      .map(({ name }) => name)
      .sort();

  // A new route fails here until somebody has made sure that it gives away no other user's job.
  test('is for admins, is about one job, or is known to be safe', () => {
    expect(namesWith('anyone')).toEqual([
      'DELETE /v1/dashboard/session',
      'GET /healthz',
      'GET /metrics',
      'GET /readyz',
      'GET /v1/openapi.json',
      'POST /v1/dashboard/session',
      'POST /v1/unix-accounts/login',
    ]);
    expect(namesWith('user')).toEqual([
      'GET /v1/events',
      'GET /v1/jobs',
      'GET /v1/load',
      'GET /v1/peers',
      'GET /v1/predictions',
      'GET /v1/quotas',
      'GET /v1/site',
      'GET /v1/travel/image',
      'GET /v1/travel/jobs',
      'GET /v1/travel/jobs/{slurmId}',
      'GET /v1/travel/policy',
      'GET /v1/travel/summary',
      'GET /v1/usage',
      'GET /v1/usage-totals',
      'POST /v1/blobs',
      'POST /v1/blobs/missing',
      'POST /v1/blobs/{hash}/offset',
      'POST /v1/dashboard/codes',
      'POST /v1/jobs',
      'POST /v1/jobs/check',
      'POST /v1/jobs/estimate',
      'POST /v1/modular-jobs',
      'POST /v1/modular-jobs/check',
      'POST /v1/modular-jobs/estimate',
      'POST /v1/removals',
      'POST /v1/travel/reports',
      'POST /v1/trees',
      'POST /v1/trees/missing',
      'PUT /v1/blobs/{hash}',
    ]);
  });

  test('refuses a missing, a wrong, a revoked and a replaced token', async () => {
    const [removed, renewed] = [await newUser(net.a, 'removed'), await newUser(net.a, 'renewed')];
    await Promise.all([removed.client.site(), renewed.client.site()]);
    await Promise.all([root.client.removeUser('removed'), root.client.addUser('renewed')]);
    const guarded = routes.filter(({ access }) => access !== 'anyone');
    for (const token of [undefined, 'wrong', removed.token, renewed.token])
      await expectAll(guarded, { token }, 401, 'token is missing or wrong');
  });

  test('for admins refuses a user', () =>
    expectAll(
      routes.filter(({ access }) => access === 'admin'),
      bob,
      403,
      'administrator',
    ));

  test("keeps another user's job out of sight and out of reach", async () => {
    await expectAll(
      routes.filter((route) => aboutOneJob(route) && route.access === 'user'),
      bob,
      404,
      'of yours',
    );
    for (const { name, call } of routes.filter(({ name }) => /^GET (?!\/v1\/events)/.test(name)))
      expect((await call(bob)).body, name).not.toContain(held.name);
    await expect(bob.client.jobs(5, { user: 'alice' })).rejects.toMatchObject({ status: 403 });
    await expect(bob.client.check(parked())).rejects.toThrow('of yours');
    expect((await alice.client.job(held.id)).finishedAt).toBeNull();
  });

  test.each([
    [{ origin: 'https://elsewhere.example' }, 'another web origin'],
    [{ origin: 'http://127.0.0.1:1' }, 'another web origin'],
    [{ origin: 'null' }, 'another web origin'],
    [{ 'sec-fetch-site': 'cross-site' }, 'another web origin'],
    [{ 'sec-fetch-site': 'same-site' }, 'another web origin'],
    [{ host: 'rebound.example', 'sec-fetch-site': 'same-origin' }, 'answers only to the names'],
    [{ host: '127.0.0.1.rebound.example' }, 'answers only to the names'],
  ])('refuses %j, even with a good token', (headers, message) =>
    expectAll(routes, { token: root.token, headers }, 403, message),
  );
});

test("the gateway's own pages, tunnels and links from elsewhere are let in", async () => {
  for (const headers of [
    { origin: endpointOf(net.a.dir).url },
    { 'sec-fetch-site': 'same-origin' },
    { host: 'localhost:9000', origin: 'http://localhost:9000' },
  ])
    expect((await ask(net.a, 'GET', '/v1/site', { ...bob, headers })).status).toBe(200);
  const headers = { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' };
  expect((await ask(net.a, 'GET', '/v1/openapi.json', { headers })).status).toBe(200);
  expect((await ask(net.a, 'GET', '/v1/site', { ...bob, headers })).status).toBe(403);
});

test('an upload of the wrong type is told the right one', async () => {
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  expect(await ask(net.a, 'PUT', `/v1/blobs/${'a'.repeat(64)}`, { ...bob, headers })).toMatchObject({
    status: 415,
    body: expect.stringMatching('application/octet-stream'),
  });
});

describe('users', () => {
  test('are added by the hundred, all or none, and known ones keep their tokens', async () => {
    const names = Array.from({ length: 500 }, (_, at) => `student${at}`);
    const list = (more) =>
      scratch({
        'staff.csv': `\uFEFFName;Login\r\n${[...names, ...more].map((name) => `A. Student;${name}\r\n`).join('')}`,
      });
    const words = ['users', 'add', '--from', 'staff.csv', '--csv'];
    expect(await net.run(words, list(['no good']))).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching('"no good"'),
    });

    const { stdout, stderr } = await net.run(words, list(['bob', 'student7']));
    const [header, ...rows] = stdout
      .trim()
      .split('\n')
      .map((line) => line.split(','));
    expect([header, rows.map(([name]) => name)]).toEqual([['user', 'role', 'token'], names]);
    expect(stderr).toMatch('Left 1 known user unchanged: bob');
    expect((await ask(net.a, 'GET', '/v1/site', { token: rows[499][2] })).body).toMatch(
      '"user":"student499"',
    );
    expect(await net.run(['users', 'add', 'bob'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching('--replace'),
    });
    expect((await bob.client.site()).user).toBe('bob');
  });

  test("with the admin role reach everyone's jobs, until they lose it", async () => {
    const carol = await newUser(net.a, 'carol');
    await net.ok(['users', 'role', 'carol', 'admin']);
    const { id } = await alice.client.submit(parked());
    expect(await carol.client.cancel(id)).toMatchObject({ owner: 'alice', state: 'cancelled' });

    const waiting = carol.client.job(held.id, 60_000).catch((error) => error);
    await carol.client.users();
    await root.client.setRole('carol', 'user');
    expect([403, 404]).toContain((await waiting).status);
    await expect(carol.client.users()).rejects.toMatchObject({ status: 403 });
  });

  test('who replace their own token get the new one, and keep their role', async () => {
    const { client } = await newUser(net.a, 'erin', 'admin');
    expect(await client.addUser('erin')).toEqual({ name: 'erin', role: 'admin', token: expect.any(String) });
    await expect(client.site()).rejects.toMatchObject({ status: 401 });
  });

  test('who are removed lose their open streams, waits and uploads', async () => {
    const { client } = await newUser(net.a, 'dave');
    const { id } = await client.submit(gated('never'));
    const waiting = client.job(id, 60_000).catch((error) => error);
    async function* stalled() {
      yield Buffer.from('a');
      await waiting;
    }
    const uploading = client.upload({ hash: 'a'.repeat(64), bytes: 2 }, stalled()).catch((error) => error);
    const { events, ended } = follow(client);
    await expect.poll(() => events).not.toEqual([]);

    await root.client.removeUser('dave');
    expect(await Promise.all([waiting, ended, uploading])).toMatchObject([
      { status: 401 },
      { status: 401 },
      { name: 'UnreachableError' },
    ]);
    expect((await root.client.cancel(id)).owner).toBe('dave');
  });

  test('who are removed keep their name while it would open their jobs', async () => {
    const { id } = await (await newUser(net.a, 'left')).client.submit({ command: ['true'] });
    await root.client.removeUser('left');
    await expect(newUser(net.a, 'left')).rejects.toThrow(/still has jobs here.*--replace/);
    await net.ended(id);
    await net.ok(['remove', id]);
    expect((await newUser(net.a, 'left')).token).toHaveLength(64);
  });
});

test('jobs are paged newest first, by user and by state, with a modular job as one', async () => {
  const { client } = await newUser(net.a, 'pager');
  const first = await client.submit(gated('never'));
  const waits = { ...quick(), after: [first.id] };
  const modular = (...jobs) =>
    client.submitModular({
      name: 'whole',
      modules: jobs.map((job, at) => ({ name: `m${at}`, job, after: at ? [`m${at - 1}`] : [] })),
    });
  const succeeded = await client.submit(quick());
  const failed = await modular(quick(), quick('false'), quick());
  await alice.client.submit(parked());
  const between = await modular(quick(), waits);
  const [waiting, cancelled] = [await modular(waits, waits), await client.submit(waits)];
  await client.cancel(cancelled.id);
  for (const { id } of [succeeded, failed, between.modules[0]]) await client.job(id, 60_000);
  await net.running(first.id, 1);

  const pages = [];
  for (let from = cancelled.id; from !== null; from = pages.at(-1).next)
    pages.push(await client.jobPage({ limit: 2, from }));
  expect(pages.map(({ items }) => ids(items))).toEqual(
    [
      [cancelled, waiting],
      [between, failed],
      [succeeded, first],
    ].map(ids),
  );
  const byState = {
    waiting: [waiting],
    running: [between, first],
    succeeded: [succeeded],
    failed: [failed],
    cancelled: [cancelled],
  };
  for (const [state, jobs] of Object.entries(byState)) {
    expect(ids(await client.jobs(50, { state })), state).toEqual(ids(jobs));
    expect(ids(await root.client.jobs(1, { state, user: 'pager' })), state).toEqual([jobs[0].id]);
  }
  expect(ids(await root.client.jobs(50, { state: 'running' }))).toEqual(
    expect.arrayContaining([first.id, held.id]),
  );
  await client.cancel(first.id);
});

describe('an idempotency key', () => {
  test('makes one job of many requests, for one user and one body', async () => {
    const [job, key] = [{ ...quick(), name: 'once' }, { idempotencyKey: 'k' }];
    const made = ids(await Promise.all(Array.from({ length: 8 }, () => bob.client.submit(job, key))));
    expect(new Set(made).size).toBe(1);
    expect((await bob.client.submit({ name: 'once', ...quick() }, key)).id).toBe(made[0]);
    await expect(bob.client.submit(quick('false'), key)).rejects.toMatchObject({ status: 422 });
    expect(await alice.client.submit(job, key)).toMatchObject({ owner: 'alice' });
    await expect(bob.client.submit(job, { idempotencyKey: 'k'.repeat(201) })).rejects.toThrow('1 to 200');
  });

  test('serves modular jobs and reruns too, and a refused request does not use it up', async () => {
    const modular = (job) =>
      bob.client.submitModular({ name: 'whole', modules: [{ name: 'only', job }] }, { idempotencyKey: 'm' });
    await expect(modular({ ...quick(), cpus: 999 })).rejects.toMatchObject({ status: 400 });
    const { id } = await modular(quick('false'));
    expect((await modular(quick('false'))).id).toBe(id);
    await bob.client.job(id, 60_000);
    const rerun = () => bob.client.rerun(id, {}, { idempotencyKey: 'r' });
    expect((await rerun()).id).toBe((await rerun()).id);
  });

  test('lets the command ask again when a reply is lost', async () => {
    const { client, token } = await newUser(net.a, 'unlucky');
    let submissions = 0;
    const proxy = createServer((incoming, reply) => {
      const { method, url, headers } = incoming;
      const relay = (answer) =>
        url === '/v1/jobs' && ++submissions === 1
          ? reply.destroy()
          : answer.pipe(reply.writeHead(answer.statusCode, answer.headers));
      incoming.pipe(request(endpointOf(net.a.dir).url + url, { method, headers }, relay));
    });
    onTestFinished(() => proxy.close().closeAllConnections());
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const env = { INTERTIE_URL: `http://127.0.0.1:${proxy.address().port}`, INTERTIE_TOKEN: token };
    const { code, stdout } = await intertie(['submit', '--', 'true'], { env, cwd: scratch() });
    expect([code, submissions, ids(await client.jobs())]).toEqual([0, 2, [stdout.trim()]]);
  });
});

test('events tell users of their own jobs, admins of all, and everyone of the peers', async () => {
  const streams = [alice, bob, root].map(({ client }) => follow(client));
  const [hers, his, all] = streams;
  const latest = ({ events }, name, id) =>
    events.findLast(({ event, data }) => event === name && data.id === id)?.data;
  for (const stream of streams)
    await expect.poll(() => latest(stream, 'peers')).toMatchObject([{ name: 'b', connected: true }]);

  const { id } = await alice.client.submit(gated('events'));
  await expect.poll(() => latest(hers, 'job', id)?.state).toBe('running');
  net.open('events');
  for (const stream of [hers, all])
    await expect.poll(() => latest(stream, 'job', id)?.state).toBe('succeeded');
  const whole = await bob.client.submitModular({ name: 'whole', modules: [{ name: 'only', job: quick() }] });
  await expect.poll(() => latest(his, 'job', whole.id)?.state).toBe('succeeded');
  await net.b.stop('SIGKILL');
  await expect.poll(() => latest(his, 'peers')).toMatchObject([{ connected: false }]);

  for (const stream of streams) stream.stop();
  expect(await Promise.all(streams.map(({ ended }) => ended))).toEqual([undefined, undefined, undefined]);
  expect(his.events[0].event).toBe('resync');
  expect(new Set(his.events.flatMap(({ data }) => data.owner ?? []))).toEqual(new Set(['bob']));
  for (const event of all.events) expect(gatewayEvent.parse(event)).toEqual(event);
});

test("a user's streams are bounded, and a closed one makes room", async () => {
  const { client, token } = await newUser(net.a, 'listener');
  const streams = Array.from({ length: 32 }, () => follow(client));
  await expect.poll(() => streams.every(({ events }) => events.length > 0)).toBe(true);
  expect((await ask(net.a, 'GET', '/v1/events', { token })).status).toBe(429);
  for (const stream of streams) stream.stop();
  await expect
    .poll(async () => {
      for await (const { event } of client.events()) return event;
    })
    .toBe('resync');
});

test('keys, roles and revocations outlive a crash, and a stream carries on', async () => {
  const submit = () => alice.client.submit(parked('kept'), { idempotencyKey: 'before-the-crash' });
  const gone = await newUser(net.a, 'gone');
  const { events, stop } = follow(alice.client);
  onTestFinished(stop);
  await expect.poll(() => events).not.toEqual([]);
  const [{ id }] = await Promise.all([submit(), root.client.removeUser('gone')]);
  await net.a.stop('SIGKILL');
  await net.restart(net.a);

  expect((await submit()).id).toBe(id);
  await expect(gone.client.site()).rejects.toMatchObject({ status: 401 });
  await root.client.cancel(id);
  expect(ids(await alice.client.jobs(50, { state: 'cancelled' }))).toContain(id);
  await expect.poll(() => events.filter(({ event }) => event === 'resync')).toHaveLength(2);
});
