import { DEFAULTS } from './schema.ts';
import { STORAGE_TEXT } from './storage-sections.ts';

export interface SiteOptions {
  name: string;
  cpus?: number;
  /** "none" for a site that only dials out. */
  listen?: string;
  announce?: string;
  relay?: boolean;
  api?: string;
  backend?: string;
  isolation?: string;
  lease?: string;
  advertInterval?: string;
}

/** A setting that was not chosen is shown commented out. JSON's strings and numbers are valid TOML. */
function setting(key: string, chosen: unknown, shown: unknown): string {
  return `${chosen === undefined ? '# ' : ''}${key} = ${JSON.stringify(chosen ?? shown)}`;
}

const SLURM_TEXT = `# Where tasks and their files lie, if the compute nodes cannot see this directory. Example:
# spool = "/scratch/intertie"

[slurm]
# Where our users' tasks go, if not to Slurm's defaults. Examples:
# partition = "batch"
# account = "physics"
# How often Slurm is asked, and how many of our tasks may wait in its queue.
# poll = "10s"
# window = 200

[slurm.guests]
# Where partners' tasks go, if not to the same place. Example:
# qos = "scavenger"
`;

const SPAN_TEXT = `# Whether a guest's ranks may run on several nodes, which gives them the cluster's network.
# span_nodes = false
`;

const POOL_TEXT = `
[pool]
# How long a silent worker keeps its tasks before they are placed again.
# lease = "1m"
`;

const TICKETS_TEXT = `
[tickets]
# Users and partners get CPU time in proportion to their tickets. Example:
# users = { ada = 300 }
# default = 100
`;

function resourcesText({ cpus }: SiteOptions): string {
  return `[resources]
# What tasks may use. By default all of this machine's CPUs and memory, and no GPUs. Examples:
${setting('cpus', cpus, 16)}
# memory = "64G"
# gpus = 2

`;
}

export function configText(options: SiteOptions): string {
  return `# An Intertie site. The daemon reads this file when it starts, and on \`intertie reload\`.
# A commented-out setting shows its default, unless it is marked as an example.

# What partners call this site, and what its tasks see as INTERTIE_SITE.
name = ${JSON.stringify(options.name)}
# log_level = "info"

[network]
# Where other gateways reach this one. With [], it only dials out.
listen = ${JSON.stringify(options.listen === 'none' ? [] : [options.listen ?? DEFAULTS.listen])}
# What to tell them instead, behind NAT or a DNS name. Example:
${setting('announce', options.announce, 'gateway.example.org:4850')}
# Whether to carry traffic between members that cannot dial each other.
${setting('relay', options.relay, false)}
# The most members to be connected to at once.
${setting('max_links', undefined, 64)}
# How long a silent partner keeps our tasks before they are placed again.
${setting('lease', options.lease, '10m')}
# The least time between two of our adverts.
${setting('advert_interval', options.advertInterval, '1s')}

[api]
# Where commands reach the daemon. Port 0 takes any free one.
# Beyond loopback it needs tls_cert and tls_key, the absolute paths of a certificate and its key.
${setting('listen', options.api, DEFAULTS.api)}

${(options.backend ?? 'process') === 'process' ? resourcesText(options) : ''}[backend]
# What runs the tasks: "process" (this machine), "slurm" or "pool" (machines that run \`intertie worker\`).
${setting('kind', options.backend, 'process')}
# With "none", tasks run with all the rights of the daemon's account, guests included.
${setting('isolation', options.isolation, 'bubblewrap')}
# Whether sandboxed tasks may reach the network.
# network = false
${options.backend === 'slurm' ? SLURM_TEXT : ''}${options.backend === 'pool' ? POOL_TEXT : ''}${TICKETS_TEXT}
[peers]
# Whether a site that a member introduces must be "approved", or is admitted when "introduced".
# admit = "approved"

[forwarding]
# Whether jobs may leave this site: "always", "opt-in" (with --forward) or "never".
# mode = "always"
# Where to, if not to every member. Example:
# to = ["physics", "chemistry"]

[guests]
# Whether to run partners' tasks.
# accept = true
# Whose, if not every member's. Example:
# from = ["physics", "chemistry"]
# CPUs that guests never get.
# keep_cpus = 0
${options.backend === 'slurm' ? SPAN_TEXT : ''}# How long uncollected results and unused inputs are kept.
# retention = "7d"

[guests.each]
# Caps on each partner. Under [guests] they cap all together, and under [guests.peers.NAME] one.
# spool = "500G"
# Examples:
# cpus = 64
# time = "12h"
# rate = "5000/h"

[audit]
# How long the record of who ran what, and of usage, is kept.
# keep = "400d"

${STORAGE_TEXT}
[reliability]
# What partners assume of this site until they have seen for themselves. Examples:
# node_mtbf = "50000h"
# link_mtbf = "90d"
# software_failures = 0.001

[limits]
# task_disk = "100G"
# task_processes = 4096

# Software or data that jobs ask for with --needs. Example:
# [tags.bwa]
# paths = ["/opt/bwa-0.7.17"]
# setup = "export PATH=/opt/bwa-0.7.17/bin:$PATH"
`;
}
