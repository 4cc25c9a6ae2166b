import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { quoted } from '@intertie/common';
import { MARK_TASK_BEGINS } from '../scripts/command.ts';
import { AttemptDir } from '../spool/attempt-dir.ts';
import { OUTER_NAMESPACE, PROCESS_IDS_SCRIPT } from './process-ids.ts';
import { readTrace } from './read-trace.ts';
import { TRACER_CHECK } from './tracer-check.ts';
import { prepareTracer } from './tracer-script.ts';

const SANDBOX = `${quoted(...OUTER_NAMESPACE)} process-ids bwrap --unshare-all --die-with-parent --ro-bind / /`;
const MISSING = '/intertie-probe';
const TIMEOUT_MS = 30_000;

/** Why this machine cannot trace a task, or undefined if it can. It traces a small one, and looks for its one miss. */
export async function tracerProblem(): Promise<string | undefined> {
  let root: string | undefined;
  try {
    root = await mkdtemp(join(tmpdir(), 'intertie-probe-'));
    const dir = new AttemptDir(root);
    await writeFile(join(root, 'process-ids'), PROCESS_IDS_SCRIPT);
    const script = `! ${TRACER_CHECK} | grep . >&2 || exit
exec ${await prepareTracer(dir, [])} ${SANDBOX} /bin/sh -c ${quoted(`${MARK_TASK_BEGINS}; [ ! -e ${MISSING} ]`)}`;
    const options = { cwd: root, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' } as const;

    const { stderr } = await promisify(execFile)('/bin/sh', ['-c', script], options);
    if (stderr) return firstLine(stderr);
    const { accesses, incomplete } = await readTrace(dir, []);
    const isSeen = accesses.some(({ kind, path }) => kind === 'missed' && path === MISSING);
    return isSeen && !incomplete ? undefined : "strace's log is not understood";
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    return firstLine(stderr || message);
  } finally {
    if (root) await rm(root, { recursive: true, force: true });
  }
}

function firstLine(text: string): string {
  return text.trim().replace(/\n.*/s, '');
}
