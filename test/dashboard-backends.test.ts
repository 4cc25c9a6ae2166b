import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { freePorts } from '../packages/sim-harness/src/testnet/ports.ts';
import { SlurmCluster } from '../scripts/support/slurm-cluster.ts';
import { makeCertificate } from './support/certificates.ts';
import { intertie, start } from './support/command.ts';
import { Federation } from './support/federation.ts';
import { card, signInLink, textOf, tileOf, useChromium } from './support/pages.ts';

// Site a has a pool and serves its API over TLS. Site b has a Slurm cluster of one node, where that can be had.
describe.skipIf(!inject('chromium'))('the page', () => {
  const net = new Federation();
  const open = useChromium();
  let [dir, port, cluster] = [];

  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), 'intertie-test-'));
    if (inject('slurm')) cluster = await new SlurmCluster(join(dir, 'slurm')).up('one', [4]);
    makeCertificate(dir, 'gateway', '-addext subjectAltName=IP:127.0.0.1');
    [port] = await freePorts(1);
    const api = `[api]\nlisten = "127.0.0.1:${port}"\ntls_cert = "${dir}/gateway.pem"\ntls_key = "${dir}/gateway.key"\n\n`;
    const edits = {
      a: (text) => text.replace('# kind = "process"', 'kind = "pool"').replace(/^\[api\][^[]*/m, api),
      b: (text) =>
        cluster
          ? `${text.replace('# kind = "process"', 'kind = "slurm"')}[slurm]\nbin = "${cluster.bin}"\npoll = "1s"\n`
          : text,
    };
    await net.up([1, 1], { edit: (text, name) => edits[name](text) });
  });
  afterAll(async () => {
    await net.testnet?.down();
    await cluster?.down();
    await net.down();
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });

  test('signs in and out over TLS, by the printed link', async () => {
    const link = (await net.ok(['dashboard'])).trim();
    const page = await open(link, /status of 401/, { ignoreHTTPSErrors: true });
    await page.getByText('No jobs yet').waitFor();
    expect(page.url()).toBe(`https://127.0.0.1:${port}/#/`);
    const answer = await page.waitForResponse('**/v1/load*');
    expect([answer.status(), (await answer.securityDetails()).subjectName]).toEqual([200, 'gateway']);
    await page.getByRole('button', { name: 'Sign out' }).click();
    await textOf(page.getByRole('alert')).toBe('You have signed out.');
  });

  test("follows a pool from no worker to a task's log on one", async () => {
    const page = await open(await signInLink(net.a, ''));
    await tileOf(page, 'CPUs in use here').toEqual(['0 of 0']);
    const noWorker = page.getByText('This site can start nothing just now');
    await textOf(noWorker).toMatch(/worker/);

    const { token } = await net.json(['invite', '--workers']);
    const words = ['worker', '--dir', join(dir, 'w1'), '--name', 'w1', '--cpus', '2', '--join', token];
    const worker = start(inject('sandboxed') ? words : [...words, '--no-sandbox']);
    onTestFinished(async () => {
      worker.child.kill();
      await worker.done;
    });
    await tileOf(page, 'CPUs in use here').toEqual(['0 of 2']);
    await noWorker.waitFor({ state: 'detached' });

    const id = await net.submit('--name pooled --local-only --needs gate', `echo begun; ${net.gate('pool')}`);
    await tileOf(page, 'CPUs in use here').toEqual(['1 of 2', '1 by us']);
    await page.getByRole('link', { name: `${id} pooled` }).click();
    await page.getByRole('link', { name: /^Task \d/ }).click();
    await textOf(page.locator('.log')).toBe('begun\n');
    net.open('pool');
    await textOf(page.locator('.heading .badge')).toBe('succeeded');
  });

  test.skipIf(!inject('slurm'))("counts a Slurm cluster's other jobs, at home and at a peer", async () => {
    await cluster.command('sbatch', '-c2', '--mem=10', '-o/dev/null', '--wrap', net.gate('slurm'));
    const page = await open(await signInLink(net.b, ''));
    await tileOf(page, 'CPUs in use here').toEqual(['2 of 4', '2 by other jobs']);
    await textOf(card(page, 'CPUs in use')).toContain('Other jobs 2');

    const words = ['submit', '--dir', net.b.dir, '--name', 'batch', '--local-only', '--needs', 'gate'];
    await intertie([...words, '--', 'sh', '-c', `echo begun; ${net.gate('slurm')}`], { cwd: net.root });
    await tileOf(page, 'CPUs in use here').toEqual(['3 of 4', '1 by us, 2 by other jobs']);
    const atPeer = await open(await signInLink(net.a, 'peers/b'));
    await tileOf(atPeer, 'CPUs in use').toEqual(['3 of 4', '1 free for us']);

    await page.getByRole('link', { name: 'batch' }).click();
    await page.getByRole('link', { name: /^Task \d/ }).click();
    await textOf(page.locator('.log')).toBe('begun\n');
    net.open('slurm');
    await textOf(page.locator('.heading .badge')).toBe('succeeded');
  });
});
