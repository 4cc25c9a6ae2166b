import { hostname, userInfo } from 'node:os';

interface Cluster {
  name: string;
  dir: string;
  /** A number for each node. They are called n1, n2 and so on. */
  cpus: number[];
  /** The controller's port. The nodes' ports follow it. */
  firstPort?: number;
  /** The cluster has one more node, of one CPU, which alone is the partition "delivery". */
  hasDeliveryNode?: boolean;
}

/** The slurm.conf of a cluster on this machine that keeps all its files in `dir`, and schedules once a second. */
export function slurmConfiguration({ name, dir, cpus, firstPort = 6817, hasDeliveryNode }: Cluster): string {
  const [host, { username }] = [hostname().split('.')[0], userInfo()];
  const nodes = (hasDeliveryNode ? [...cpus, 1] : cpus).map(
    (count, at) =>
      `NodeName=n${at + 1} NodeHostname=${host} NodeAddr=127.0.0.1 Port=${firstPort + at + 1} CPUs=${count} RealMemory=${2000 * count}`,
  );
  return `ClusterName=${name}
SlurmctldHost=${host}(127.0.0.1)
SlurmctldPort=${firstPort}
SlurmUser=${username}
SlurmdUser=${username}
AuthInfo=socket=${dir}/munge/socket
StateSaveLocation=${dir}/state
SlurmdSpoolDir=${dir}/spool-%n
SlurmctldPidFile=${dir}/slurmctld.pid
SlurmdPidFile=${dir}/slurmd-%n.pid
SlurmctldLogFile=${dir}/log/slurmctld.log
SlurmdLogFile=${dir}/log/slurmd-%n.log
JobCompType=jobcomp/filetxt
JobCompLoc=${dir}/log/completions
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
${nodes.join('\n')}
PartitionName=main Nodes=n[1-${cpus.length}] Default=YES
PartitionName=short Nodes=n1 MaxTime=10
${hasDeliveryNode ? `PartitionName=delivery Nodes=n${nodes.length} MaxTime=10\n` : ''}`;
}
