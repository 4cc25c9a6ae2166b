// The agent's side of one delivery, as a process that a test can kill. It prints the result as JSON.
// Usage: node agent-process.js offer|settle REQUEST_FILE
import { readFileSync } from 'node:fs';
import { showTask } from '../../slurm/task.ts';
import { TravelState } from '../../state/travel-state.ts';
import { offerDelivery } from '../offer.ts';
import { settleDelivery } from '../settle.ts';

const PHASES = { PENDING: 'waiting', RUNNING: 'running', COMPLETING: 'running' };

export async function offer({ userDir, taskId, contents, ...rest }) {
  const download = async (blobs, save) => {
    for (const blob of blobs) await save(blob, [Buffer.from(contents[blob.hash])]);
  };
  const state = new TravelState('test', userDir);
  return offerDelivery({
    state,
    submissionId: 's',
    task: await showTask(taskId),
    umask: 0o022,
    download,
    ...rest,
  });
}

export async function settle({ userDir, taskId }) {
  const task = await showTask(taskId);
  const { JobState: state, Reason: reason } = task?.fields ?? {};
  const job = task && { state, reason, phase: PHASES[state] ?? 'ended', restartCount: task.restartCount };
  return settleDelivery({ state: new TravelState('test', userDir), submissionId: 's', taskId }, job);
}

export async function main([action, path]) {
  console.log(
    JSON.stringify((await { offer, settle }[action](JSON.parse(readFileSync(path, 'utf8')))) ?? null),
  );
}
