// Builds images with the tools that users have, and serves them from a real registry on loopback.
import { once } from 'node:events';
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { TEST_SOFTWARE } from './test-software.ts';
import { until } from './until.ts';

export interface Registry {
  /** As in docker://HOST/NAME:TAG. */
  host: string;
  /** All that it has logged, with a line for each request. */
  log(): string;
  stop(): Promise<void>;
}

/** Registries with the same `dir` serve the same images. `auth` and `tls` are sections of docker-registry's file. */
export async function startRegistry(
  dir: string,
  { auth, tls }: Record<string, object> = {},
): Promise<Registry> {
  mkdirSync(dir, { recursive: true });
  const path = join(mkdtempSync(join(dir, 'config-')), 'registry.yml');
  const storage = { filesystem: { rootdirectory: dir } };
  writeFileSync(path, JSON.stringify({ version: 0.1, storage, auth, http: { addr: '127.0.0.1:0', tls } }));
  const server = execa('docker-registry', ['serve', path], { all: true, buffer: false, reject: false });
  let log = '';
  server.all.on('data', (text) => {
    log += text;
  });
  const host = (): string | undefined => /listening on ([\d.:]+)/.exec(log)?.[1];
  await until(() => host() !== undefined || server.exitCode !== null, { everyMs: 20 });
  const stop = async (): Promise<void> => {
    if (server.kill()) await once(server, 'exit');
  };
  if (server.exitCode !== null) throw new Error(`docker-registry did not start: ${log}`);
  return { host: host() ?? '', log: () => log, stop };
}

/** Writes a tar file of a root file system with only a static busybox and its links. */
export async function writeBusyboxTar(path: string): Promise<string> {
  const root = mkdtempSync(`${path}-`);
  chmodSync(root, 0o755);
  mkdirSync(join(root, 'bin'));
  copyFileSync('/bin/busybox', join(root, 'bin/busybox'));
  for (const name of await execa({ lines: true })`busybox --list`.then(({ stdout }) => stdout))
    if (name !== 'busybox') symlinkSync('busybox', join(root, 'bin', name));
  await execa`tar -C ${root} -cf ${path} .`;
  return path;
}

/** Makes an OCI layout with the tag "latest". `settings` are flags of `umoci config`, such as --config.env=A=1. */
export async function buildLayout(
  layout: string,
  layerTars: string[],
  settings: string[] = [],
): Promise<string> {
  await execa`umoci init --layout ${layout}`;
  await execa`umoci new --image ${layout}`;
  for (const tar of layerTars) await execa`umoci raw add-layer --image ${layout} ${tar}`;
  if (settings.length > 0) await execa`umoci config --image ${layout} ${settings}`;
  return layout;
}

/** Copies a layout to `to`, such as docker://HOST/NAME:TAG or docker-archive:FILE. `flags` are skopeo's. */
export async function copyImage(layout: string, to: string, flags: string[] = []): Promise<string> {
  await execa`skopeo --insecure-policy copy --quiet --dest-tls-verify=false ${flags} oci:${layout} ${to}`;
  return to;
}

/** Runs the real Apptainer, which needs the programs beside it, and resolves to what it printed. */
export async function apptainer(cwd: string, ...words: string[]): Promise<string> {
  const PATH = `${process.env.PATH}:${dirname(TEST_SOFTWARE.apptainer)}`;
  const env = { PATH, APPTAINER_DISABLE_CACHE: '1', APPTAINER_CONFIGDIR: join(cwd, '.apptainer') };
  return (await execa(TEST_SOFTWARE.apptainer, ['--silent', ...words], { cwd, env, stdin: 'ignore' })).stdout;
}

/** `source` is what `apptainer build` takes: oci:LAYOUT, a directory or a definition file. */
export async function buildSif(path: string, source: string): Promise<string> {
  await apptainer(dirname(path), 'build', path, source);
  return path;
}
