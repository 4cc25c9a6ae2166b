import { UserError } from '@intertie/common';
import { Attempts } from '../../attempt/attempts.ts';
import type { BackendOptions, SiteBackend } from '../../backend/site-backend.ts';
import { RUNTIMES } from '../../runtime/runtimes.ts';
import { Cluster } from './cluster.ts';
import type { SlurmSections } from './config.ts';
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
  const { isolation, network } = config.backend;
  const runtime = await RUNTIMES[isolation].open({
    spoolDir,
    secretDirs: [siteDir],
    network,
    supervisor: 'batch-system',
  });
  const rules = { tags: config.tags, diskBytes: config.limits.task_disk };
  const attempts = await Attempts.open(options, { spoolDir, rules, runtime });
  const backend = new SlurmBackend(options, attempts, cluster, await Signals.open(spoolDir), surveys);
  return {
    backend,
    sandboxed: runtime.isolates,
    problem: () => cluster.problem ?? partitionProblem() ?? closedProblem(),
    readLog: (key, stream, offset) => attempts.readLog(key, stream, offset),
    close: () => backend.close(),
  };
}
