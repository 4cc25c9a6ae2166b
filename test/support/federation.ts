import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Testnet } from '@intertie/sim-harness';
import { expect, inject } from 'vitest';
import { initSite } from '../../packages/daemon/src/config/init.ts';
import { powerOff } from '../../packages/execution/src/local/power-off.ts';
import { INTERTIE, intertie, scratch, start } from './command.ts';

/** A testnet, and a researcher at its site a. */
export class Federation {
  /** `edit` may change each site's intertie.toml, and `commands` may give a site another build of Intertie. */
  async up(cpus, { lease = '10m', edit = (text) => text, commands = {} } = {}) {
    this.root = mkdtempSync(join(tmpdir(), 'intertie-test-'));
    // Tasks that ask for the tag "gate" can see this directory, and so wait for the test's word.
    this.gateDir = join(this.root, 'gate');
    mkdirSync(this.gateDir);
    this.testnet = await Testnet.create(join(this.root, 'net'), cpus, async (dir, plan) => {
      await initSite(dir, { ...plan, lease, isolation: inject('sandboxed') ? undefined : 'none' });
      const path = join(dir, 'intertie.toml');
      appendFileSync(path, `[tags.gate]\npaths = [${JSON.stringify(this.gateDir)}]\n`);
      writeFileSync(path, edit(readFileSync(path, 'utf8'), plan.name));
    });
    for (const site of this.testnet.sites) this[site.name] = site;
    for (const [name, command] of Object.entries(commands)) await this[name].start(command);
    await this.testnet.up(INTERTIE);
    return this;
  }

  async down() {
    await this.testnet?.down();
    await Promise.all(this.testnet?.sites.map(({ dir }) => powerOff(dir)) ?? []);
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Shell that waits until `open(name)`. */
  gate(name) {
    return `until [ -e ${this.gateDir}/${name} ]; do sleep 0.05; done`;
  }

  open(name) {
    writeFileSync(join(this.gateDir, name), '');
  }

  start(words, cwd = scratch(), input = '') {
    return start(words, { cwd, input, env: { INTERTIE_DIR: this.a.dir } });
  }

  run(words, cwd) {
    return this.start(words, cwd).done;
  }

  /** Returns what the command printed, and fails unless it succeeded. */
  async ok(words, cwd) {
    const { code, stdout, stderr } = await this.run(words, cwd);
    expect(code, stderr + stdout).toBe(0);
    return stdout;
  }

  /** `options` are split at spaces, and `script` is run by sh. */
  async submit(options, script, cwd) {
    return (
      await this.ok(['submit', ...options.split(' ').filter(Boolean), '--', 'sh', '-c', script], cwd)
    ).trim();
  }

  async tasks(id) {
    const tasks = [];
    for await (const page of this.a.client.tasks(id)) tasks.push(...page);
    return tasks;
  }

  async ended(id) {
    await expect.poll(async () => (await this.a.client.job(id, 1000)).finishedAt).not.toBeNull();
    return this.tasks(id);
  }

  async running(id, count) {
    await expect.poll(async () => (await this.a.client.job(id)).counts.running).toBe(count);
  }

  async log(id, index) {
    const chunks = [];
    for await (const chunk of (await this.a.client.log(id, index, 'stdout')).content) chunks.push(chunk);
    return Buffer.concat(chunks).toString();
  }

  /** Resolves once site a has heard that every peer is idle. */
  async idle() {
    await expect
      .poll(async () => (await this.a.client.peers()).every((peer) => peer.idleCpus === peer.cpus))
      .toBe(true);
  }

  restart(site) {
    return site.start(INTERTIE);
  }

  async json(words, site = this.a) {
    return JSON.parse((await intertie([...words, '--json', '--dir', site.dir])).stdout);
  }
}
