import { UserError } from '@intertie/common';
import { Workspace } from '../../attempt/attempts.ts';
import type { BackendOptions, SiteBackend } from '../../backend/site-backend.ts';
import { Sandbox } from '../../runtime/bubblewrap.ts';
import { Cluster } from './cluster.ts';
import type { SlurmSections } from './config.ts';
import { UNDER_SLURM } from './job-scripts.ts';
import { Signals } from './signals.ts';
import { SlurmBackend } from './slurm-backend.ts';
import { Survey } from './survey.ts';

export async function openSlurmBackend(options: BackendOptions<SlurmSections>): Promise<SiteBackend> {
  const { siteDir, spoolDir, config } = options;
  if (/[%\\]/.test(spoolDir))
    throw new UserError(
      `Slurm would read the % or \\ in ${spoolDir} as a pattern. Set backend.spool to another directory.`,
    );
  const cluster = await Cluster.open(options);
  const surveys = { own: new Survey(config, false), guests: new Survey(config, true) };
  const partitionProblem = (): string | undefined => {
    const { nodes } = cluster.listings;
    const unknown = surveys.own.unknownPartition(nodes) ?? surveys.guests.unknownPartition(nodes);
    const known = [...new Set(nodes.map(({ partition }) => partition))].join(', ');
    return unknown && `Slurm has no ${unknown}. In intertie.toml, under [slurm], name one of: ${known}.`;
  };
  const closedProblem = (): string | undefined => {
    const closed = surveys.own.closedPartitions(cluster.listings.nodes);
    return (
      closed &&
      `Slurm's partition ${closed} is not up, so tasks wait or go to partners. Ask its administrator.`
    );
  };
  const problem = cluster.problem === undefined ? partitionProblem() : undefined;
  if (problem) throw new UserError(problem);

  // Only the nodes need bubblewrap. On one that lacks it a task fails, and never runs unconfined.
  const sandboxed = config.backend.isolation !== 'none';
  const sandbox = sandboxed
    ? await Sandbox.create(spoolDir, [siteDir], config.backend.network, UNDER_SLURM)
    : undefined;
  const rules = { tags: config.tags, diskBytes: config.limits.task_disk };
  const workspace = await Workspace.open(options, spoolDir, rules, sandbox);
  const backend = new SlurmBackend(options, workspace, cluster, await Signals.open(spoolDir), surveys);
  return {
    backend,
    sandboxed,
    problem: () => cluster.problem ?? partitionProblem() ?? closedProblem(),
    readLog: (key, stream, offset) => workspace.readLog(key, stream, offset),
    close: () => backend.close(),
  };
}
