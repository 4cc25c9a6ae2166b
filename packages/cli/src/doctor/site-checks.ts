// Checks of the site's own machines. Each runs a real job there.
import { createHash, randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import type { BlobInfo, Client, SiteInfo } from '@intertie/api';
import { formatSize } from '@intertie/common';
import { BACKENDS, type Finding, failed, ok, TRACER_CHECK, warning } from '@intertie/execution';
import { TREE_ROOT } from '@intertie/protocol';
import { type TestJobRunner, textOf } from './test-jobs.ts';

const LOW_SPOOL_BYTES = 2 ** 30;
const MEMORY_TEST = { limitBytes: 64 * 2 ** 20, takenBytes: 192 * 2 ** 20 };
/** With this many files, a site treats an input as large, and shares it between tasks. */
const LARGE_INPUT_FILES = 300;
const BUSY_CURE = 'If the site is only busy, try again with a longer --timeout.';
const CURES_BY_ERROR: [RegExp, string][] = [
  [/bwrap/, 'Install bubblewrap on every machine that runs tasks, and allow user namespaces there.'],
  [/spool/, 'Set backend.spool in intertie.toml to a directory that every node has at the same path.'],
];

/** Resolves to undefined if the site is drained of all tasks, since no test job could run. */
export async function checkBackend(
  jobs: TestJobRunner,
  { backend, nodeClasses, drain }: SiteInfo,
  ownSections: string[],
): Promise<Finding | undefined> {
  const check = 'back end';
  if (backend.problem) {
    // The problem's first sentence gives the cause, and the rest says how to fix it.
    const [text = '', ...cure] = backend.problem.split(/(?<=\.) (?=[A-Z])/);
    return failed(check, text, cure.join(' '));
  }
  if (drain === 'all') return undefined;
  const result = await jobs.run('true');
  const cpus = nodeClasses.reduce((all, { nodes, cpus }) => all + nodes * cpus, 0);
  if (result.kind === 'passed')
    return ok(check, `The ${backend.kind} back end has ${cpus} CPUs, and ran a test job.`);
  const text = `A test job did not run: ${result.why}.`;
  if (result.kind === 'not-run') return failed(check, text, BUSY_CURE);
  const sections = ['backend', ...ownSections].map((name) => `[${name}]`).join(' and ');
  const known = CURES_BY_ERROR.find(([pattern]) => pattern.test(result.why));
  return failed(check, text, known?.[1] ?? `Check ${sections} in intertie.toml. The daemon's log says more.`);
}

export async function checkSandbox(
  jobs: TestJobRunner,
  { sandboxed, takesGuests, backend }: SiteInfo,
): Promise<Finding> {
  const check = 'sandbox';
  if (!sandboxed) {
    const text = `Tasks run with all the rights of the daemon's account${takesGuests ? ", partners' too" : ", so the site takes no guests, and runs only its administrator's tasks"}.`;
    const cure = 'Install bubblewrap, set backend.isolation = "bubblewrap", and restart the daemon.';
    return warning(check, text, cure);
  }
  const leaks = {
    'other processes': '[ "$(cat /proc/1/comm)" != sh ]',
    'files outside its own': '[ -e ../claim ] || [ -e /home ]',
    ...Object.fromEntries(
      // The paths of every back end are checked, since a gateway of any kind may run on a cluster's login node.
      BACKENDS.flatMap(({ doctor }) => Object.entries(doctor?.hiddenPaths ?? {})).map(([what, paths]) => [
        what,
        paths.map((path) => `[ -e ${path} ]`).join(' || '),
      ]),
    ),
    ...(!backend.network && {
      'the network':
        'grep : /proc/net/dev | grep -Ev "(lo|tunl0|sit0|gre.*|erspan0|ip.*(vti|tnl|gre)0):" >/dev/null',
    }),
  };
  const script = Object.entries(leaks).map(([what, test]) => `if ${test}; then echo "${what}"; fi`);
  const result = await jobs.run(script.join('\n'));
  if (result.kind !== 'passed') return failed(check, `The test job did not run: ${result.why}.`, BUSY_CURE);
  const seen = result.stdout.replaceAll('\n', ' and ');
  if (seen)
    return failed(check, `A task can see ${seen}.`, 'Check that bwrap on the nodes is the real bubblewrap.');
  const network = backend.network ? 'the network' : 'no network';
  return ok(check, `A task sees only its own files and processes, and has ${network}.`);
}

async function uploadText(client: Client, text: string): Promise<BlobInfo> {
  const content = { hash: createHash('sha256').update(text).digest('hex'), bytes: text.length };
  await client.upload(content, Readable.from([Buffer.from(text)]));
  return content;
}

/** The program is mounted where the machines have no mount point, as a venv's Python may be. */
export async function checkMounts(jobs: TestJobRunner): Promise<Finding> {
  const [check, path] = ['mounts', '/usr/bin/intertie-doctor'];
  const content = await uploadText(jobs.client, '#!/bin/sh\n');
  const tree = await jobs.client.storeTree([{ path: TREE_ROOT, content, executable: true }]);
  const result = await jobs.run(`exec ${path}`, { mounts: [{ path, tree }] });
  if (result.kind === 'passed')
    return ok(check, 'A task ran a program that it brought, as with --image or --conda.');
  const text = `A job that brings its own program did not run: ${result.why}.`;
  const cure =
    'The spool needs hard links, and must not be mounted with noexec. The machines that run tasks need ldd and xargs.';
  return failed(check, text, result.kind === 'not-run' ? BUSY_CURE : cure);
}

/** Not to trace costs only partners their copies, so it is no failure. */
export async function checkTracer(jobs: TestJobRunner, { copies }: SiteInfo): Promise<Finding> {
  const check = 'tracer';
  const result = await jobs.run(TRACER_CHECK);
  if (result.kind !== 'passed') return warning(check, `It could not be tested: ${result.why}.`, BUSY_CURE);
  const text = "The site cannot run copies of partners' Slurm jobs";
  if (result.stdout)
    return warning(
      check,
      `${text}: ${result.stdout}.`,
      'Install strace 5.3 or later, awk, gzip and util-linux on every machine that runs tasks, keep kernel.yama.ptrace_scope below 2 there, and restart the daemon. Or set guests.copies = false.',
    );
  if (copies === 'untraceable')
    return warning(
      check,
      `${text}, although this test job found a tracer.`,
      "If it was installed lately, restart the daemon, or wait an hour for a cluster's next probe. Otherwise another node lacks it, or the daemon's log says why.",
    );
  return ok(check, "A task can be traced, so the site can run copies of partners' Slurm jobs.");
}

export async function checkSpool(jobs: TestJobRunner, { backend }: SiteInfo): Promise<Finding> {
  const { client } = jobs;
  const text = randomUUID();
  const content = await uploadText(client, text);
  const result = await jobs.run('cat in > out', {
    inputs: [{ path: 'in', content, executable: false }],
    outputs: ['out'],
  });
  const cure = 'Free some space, or set backend.spool in intertie.toml to a directory with more.';
  if (result.kind !== 'passed')
    return failed('spool', `A job that copies a file did not run: ${result.why}.`, cure);
  const returned = await client.download(result.id, 0, content.hash).then(textOf, () => undefined);
  if (returned !== text)
    return failed('spool', 'A file came back changed.', 'Check the file system that holds the spool.');
  const free = `${formatSize(backend.spoolFreeBytes)} is free`;
  if (backend.disk === 'low') return warning('spool', `Only ${free}, so the site takes no guests.`, cure);
  if (backend.spoolFreeBytes < LOW_SPOOL_BYTES) return warning('spool', `Only ${free}.`, cure);
  return ok('spool', `A file went in and came back, and ${free}.`);
}

export async function checkSharedInputs(jobs: TestJobRunner): Promise<Finding> {
  const check = 'shared inputs';
  const content = await uploadText(jobs.client, 'shared');
  const inputs = Array.from({ length: LARGE_INPUT_FILES }, (_, at) => ({
    path: `${at}`,
    content,
    executable: false,
  }));
  const result = await jobs.run(
    `if grep -q " $PWD overlay .*userxattr" /proc/mounts; then echo an overlay
    elif cp --reflink=always 0 "$TMPDIR" 2>/dev/null; then echo reflinks; fi`,
    // The job has two tasks, because the inputs of a single task are always copied.
    { inputs, indices: [[0, 1, 1]] },
  );
  if (result.kind !== 'passed')
    return failed(check, `A job with many inputs did not run: ${result.why}.`, BUSY_CURE);
  if (result.stdout) return ok(check, `Tasks share one copy of a large input, through ${result.stdout}.`);
  return warning(
    check,
    'A large input is copied for each task, which takes time and room in the spool.',
    'Use bubblewrap 0.11 or later with the spool on a local disk, or put the spool on XFS or Btrfs, which have reflinks.',
  );
}

export async function checkMemoryLimit(
  jobs: TestJobRunner,
  cure = "The daemon's log may say more.",
): Promise<Finding> {
  const check = 'memory limit';
  // `tail` keeps the whole line in memory until its input ends, which the `sleep` delays.
  const script = `{ head -c ${MEMORY_TEST.takenBytes} /dev/zero; sleep 2; } | tail -n 1 >/dev/null`;
  const result = await jobs.run(script, { memoryBytes: MEMORY_TEST.limitBytes });
  if (result.kind === 'failed' && result.cause === 'memory-limit')
    return ok(check, 'A task that took too much was stopped.');
  const text =
    result.kind === 'passed'
      ? 'It is not enforced: a task took three times its --mem.'
      : `It could not be tested: ${result.why}.`;
  return warning(check, text, cure);
}

export async function checkTag(jobs: TestJobRunner, tag: string): Promise<Finding> {
  const check = `tag ${tag}`;
  // MPICH's launcher can die of SIGPIPE if the program ends before its stdin has been passed on.
  const script = '[ -z "$INTERTIE_LAUNCHER" ] || $INTERTIE_LAUNCHER 1 cat';
  const result = await jobs.run(script, { tags: [tag] });
  if (result.kind === 'passed') return ok(check, 'Its paths are there, and its set-up runs.');
  const cure = `Check [tags.${/^[\w-]+$/.test(tag) ? tag : `"${tag}"`}] in intertie.toml. Its paths must exist where tasks run, and hold all that its set-up reads.`;
  const text = `A job that needs it did not run: ${result.why}.`;
  return failed(check, text, result.kind === 'not-run' ? `${cure} ${BUSY_CURE}` : cure);
}
