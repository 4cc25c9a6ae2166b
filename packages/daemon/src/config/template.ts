import { DEFAULTS } from './schema.ts';

export interface SiteOptions {
  name: string;
  cpus?: number;
  listen?: string;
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

export function configText(options: SiteOptions): string {
  return `# An Intertie site. The daemon reads this file when it starts.
# A commented-out setting shows its default, unless it is marked as an example.

# What partners call this site, and what its tasks see as INTERTIE_SITE.
name = ${JSON.stringify(options.name)}
# log_level = "info"

[network]
# Where other gateways reach this one.
listen = ${JSON.stringify([options.listen ?? DEFAULTS.listen])}
# What to tell them instead, behind NAT or a DNS name. Example:
# announce = ["/dns/gateway.example.org/tcp/4850"]
# How long a silent partner keeps our tasks before they are placed again.
${setting('lease', options.lease, '10m')}
# The least time between two of our adverts.
${setting('advert_interval', options.advertInterval, '1s')}

[api]
# Where commands reach the daemon. Port 0 takes any free one.
${setting('listen', options.api, DEFAULTS.api)}

[resources]
# What tasks may use. By default all of this machine's CPUs and memory, and no GPUs. Examples:
${setting('cpus', options.cpus, 16)}
# memory = "64G"
# gpus = 2

[backend]
${setting('kind', options.backend, 'process')}
# With "none", tasks run with all the rights of the daemon's account, guests included.
${setting('isolation', options.isolation, 'bubblewrap')}
# Whether sandboxed tasks may reach the network.
# network = false

[guests]
# Whether to run partners' tasks.
# accept = true
# Per partner: the most uncollected results, and the size of its input cache.
# spool = "500G"
# How long uncollected results and unused inputs are kept.
# retention = "7d"

[limits]
# task_disk = "100G"
# task_processes = 4096

# Software or data that jobs ask for with --needs. Example:
# [tags.bwa]
# paths = ["/opt/bwa-0.7.17"]
# setup = "export PATH=/opt/bwa-0.7.17/bin:$PATH"
`;
}
