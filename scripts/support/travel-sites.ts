// Sites for jobs that travel, on a private machine. Each has a gateway under an account of its own, which cannot read
// the users' files. The first site is the users' home, and has Slurm.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { PrivateMachine } from './private-machine.ts';
import { installSoftware, SOFTWARE_MOUNTS } from './site-software.ts';
import { slurmConfiguration } from './slurm-configuration.ts';
import { until } from './until.ts';

export interface SiteShape {
  name: string;
  backend: 'slurm' | 'process';
  /** A number for each node. */
  cpus: number[];
  hasDeliveryNode?: boolean;
  /** Lines to add to its intertie.toml. */
  toml?: string;
}

export interface Layout {
  sites: SiteShape[];
  /** The users of each site, by its name. Those of the first site need no settings to reach it. */
  users: Record<string, string[]>;
}

export const HOME_AND_PARTNER: Layout = {
  sites: [
    { name: 'home', backend: 'slurm', cpus: [4], toml: '[travel]\nexport = ["/opt/apps"]' },
    { name: 'partner', backend: 'process', cpus: [8] },
  ],
  users: { home: ['ada', 'bob'] },
};

/** Job ids of this length can be told from other numbers in a log. */
export const FIRST_JOB_ID = 7_700_001;
const PORTS = { slurm: 6817, network: 4850, api: 4851, apart: 100 };

export const gatewayAccount = (site: string): string => `${site}-gateway`;
export const gatewayDir = (site: string): string => `/home/${gatewayAccount(site)}/site`;
const slurmDir = (site: string): string => `/srv/slurm/${site}`;

export class TravelSites extends PrivateMachine {
  constructor(
    dir: string,
    readonly layout = HOME_AND_PARTNER,
  ) {
    super(dir);
  }

  async up(): Promise<this> {
    const { sites, users } = this.layout;
    const accounts = [...Object.values(users).flat(), ...sites.map(({ name }) => gatewayAccount(name))];
    await this.boot(accounts, SOFTWARE_MOUNTS);
    await installSoftware(this);
    await Promise.all(sites.map((site, at) => this.#startSite(site, at * PORTS.apart)));
    for (const [at, site] of sites.entries())
      for (const earlier of sites.slice(0, at))
        await this.administer(site.name, `join ${await this.administer(earlier.name, 'invite')}`);
    return this;
  }

  /** Runs an `intertie` command as the site's administrator. */
  administer(site: string, words: string): Promise<string> {
    return this.run(gatewayAccount(site), `INTERTIE_DIR=${gatewayDir(site)} intertie ${words}`);
  }

  async startGateway(site: string): Promise<void> {
    const start = `setsid intertie daemon --dir ${gatewayDir(site)} >>daemon.log 2>&1 </dev/null &`;
    await this.run(gatewayAccount(site), start);
    const answers = (): Promise<boolean> =>
      this.administer(site, 'peers').then(
        () => true,
        () => false,
      );
    await until(answers, { what: `the gateway of ${site} answers` });
  }

  async killGateway(site: string, signal = 'KILL'): Promise<void> {
    const pid = Number.parseInt(readFileSync(this.outside(`${gatewayDir(site)}/daemon.pid`), 'utf8'), 10);
    await this.run('root', `kill -${signal} ${pid}; while [ -e /proc/${pid}/exe ]; do sleep 0.05; done`);
  }

  /**
   * Leaves home one CPU, for an hour, after which a job needs the whole node for days. So a job waits unless it asks
   * for one CPU and less than an hour.
   */
  async blockQueue(): Promise<void> {
    const cpus = this.layout.sites[0]?.cpus[0] ?? 0;
    const block = (options: string): string => `sbatch -J blocker -o /dev/null ${options} --wrap 'sleep 1d'`;
    await this.run('root', `${block(`-c ${cpus - 1} -t 60`)} && ${block(`-c ${cpus} -t 5-0`)}`);
    const isRunning = async (): Promise<boolean> =>
      (await this.run('root', 'squeue -h -t R -n blocker')) !== '';
    await until(isRunning, { what: 'the queue is blocked', everyMs: 300 });
  }

  async unblockQueue(): Promise<void> {
    await this.run('root', 'scancel -n blocker');
  }

  /** The fields of the line that home's Slurm logged for each job that has ended, such as JobId and JobState. */
  completions(site = 'home'): Record<string, string>[] {
    const lines = readFileSync(this.outside(`${slurmDir(site)}/log/completions`), 'utf8').split('\n');
    const fieldsOf = (line: string): [string, string][] =>
      [...line.matchAll(/(\w+)=(\S*)/g)].map(([, name = '', value = '']) => [name, value]);
    return lines.filter(Boolean).map((line) => Object.fromEntries(fieldsOf(line)));
  }

  async #startSite(site: SiteShape, portOffset: number): Promise<void> {
    const { name, backend, cpus, toml = '' } = site;
    const [account, dir, users] = [gatewayAccount(name), gatewayDir(name), this.layout.users[name] ?? []];
    if (backend === 'slurm') await this.#startSlurm(site, portOffset, [account, ...users]);
    const api = `127.0.0.1:${PORTS.api + portOffset}`;
    const options = `--listen 127.0.0.1:${PORTS.network + portOffset} --api ${api} --backend ${backend}`;
    const size = backend === 'process' ? `--cpus ${cpus[0]}` : '';
    await this.run(account, `intertie init --dir ${dir} --name ${name} ${options} ${size}`);
    // The template has every section's heading, which TOML would not allow twice.
    const written = readFileSync(this.outside(`${dir}/intertie.toml`), 'utf8').replace(/^(#.*)?\n/gm, '');
    this.write(account, `${dir}/intertie.toml`, `${written.replace(/^\[.*\]\n(?![^[])/gm, '')}${toml}\n`);
    await this.startGateway(name);
    if (backend !== 'slurm') return;
    const file = portOffset === 0 ? '/etc/intertie/client.toml' : `${slurmDir(name)}/client.toml`;
    this.write('root', file, await this.administer(name, 'client-config'));
  }

  async #startSlurm(
    { name, cpus, hasDeliveryNode }: SiteShape,
    portOffset: number,
    accounts: string[],
  ): Promise<void> {
    const dir = slurmDir(name);
    const file = portOffset === 0 ? '/etc/slurm/slurm.conf' : `${dir}/slurm.conf`;
    for (const part of ['state', 'log']) this.makeDir('root', `${dir}/${part}`);
    this.write('root', `${dir}/munge/key`, randomBytes(128), 0o600);
    const settings = slurmConfiguration({
      name,
      dir,
      cpus,
      hasDeliveryNode,
      firstPort: PORTS.slurm + portOffset,
    });
    this.write(
      'root',
      file,
      `${settings}FirstJobId=${FIRST_JOB_ID}\nMaxArraySize=10001\nMaxJobCount=50000\n`,
    );
    if (portOffset > 0)
      for (const account of accounts)
        this.write(
          account,
          `/home/${account}/.profile`,
          `export SLURM_CONF=${file} INTERTIE_CLIENT_CONFIG=${dir}/client.toml\n`,
        );
    await this.run(
      'root',
      `set -e; export SLURM_CONF=${file}; cd ${dir}
      munged --socket=$PWD/munge/socket --key-file=$PWD/munge/key --pid-file=$PWD/munged.pid \\
        --log-file=$PWD/log/munged.log --seed-file=$PWD/munge/seed
      slurmctld
      for node in $(seq ${cpus.length + (hasDeliveryNode ? 1 : 0)}); do slurmd -N n$node; done
      until [ "$(sinfo -hN -pmain -o%t | grep -cx idle)" = ${cpus.length} ]; do sleep 0.2; done`,
      { timeoutMs: 120_000 },
    );
  }
}
