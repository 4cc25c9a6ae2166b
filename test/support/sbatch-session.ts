// A user's shell on a private Slurm cluster, with `intertie sbatch` installed and no agent to start.
import { execFile } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { TravelState } from '../../packages/cli/src/travel/state/travel-state.ts';
import { SlurmCluster } from '../../scripts/support/slurm-cluster.ts';

export class SbatchSession {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), 'sb-')));
  readonly cluster = new SlurmCluster(join(this.dir, 'c'));
  readonly home = join(this.dir, 'home');
  readonly installed = join(this.dir, 'dist');
  readonly state = new TravelState('home', join(this.home, '.local/state/intertie/slurm'));

  async up(edit?) {
    await this.cluster.up('home', [8, 8], edit);
    for (const file of ['intertie.js', 'run-sbatch.js', 'bin/sbatch'])
      cpSync(`dist/${file}`, join(this.installed, file));
    this.write(this.installed, { 'package.json': '{"type": "module"}' });
    await this.run(
      this.dir,
      `mkdir bin; ln -s ../dist/intertie.js bin/intertie; ln -s ${process.execPath} bin/node`,
    );
    const allowed = [{ path: this.dir, except: [] }];
    this.write(this.state.userDir, { 'allowed.json': JSON.stringify({ allowed, variables: {} }) });
    return this;
  }

  async down() {
    await this.cluster.down();
    rmSync(this.dir, { recursive: true, force: true });
  }

  write(dir, files) {
    for (const [name, content] of Object.entries<string | Buffer>(files)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), content);
      chmodSync(join(dir, name), 0o755);
    }
    return dir;
  }

  newDirectory(files = {}) {
    return this.write(mkdtempSync(join(this.dir, 'w')), files);
  }

  read(dir, name) {
    return readFileSync(join(dir, name), 'latin1');
  }

  /** Nothing listens at the gateway's address, which lies in the cluster's own network. */
  run(cwd, script): Promise<{ code: number | string; stdout: string; stderr: string }> {
    const env = {
      HOME: this.home,
      PATH: `${this.dir}/bin:/usr/bin:/bin`,
      INTERTIE_URL: 'http://127.0.0.1:9',
    };
    return new Promise((resolve) => {
      const words = ['/bin/bash', '--norc', '-c', `${script}\nexit`];
      execFile(
        join(this.cluster.bin, 'enter'),
        words,
        { cwd, env, encoding: 'latin1' },
        (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
      ).stdin?.end();
    });
  }

  submission(slurmId) {
    return this.state.submissions().find((each) => each.slurmId === slurmId.trim());
  }
}
