import { DEFAULT_BACKEND } from '@intertie/execution';
import { type ConfigKey, type ConfigSection, describeConfig } from './keys.ts';
import { DEFAULT_LISTEN } from './network-sections.ts';

export interface SiteOptions {
  name: string;
  cpus?: number;
  /** The value "none" makes a site that only dials out. */
  listen?: string;
  announce?: string;
  relay?: boolean;
  api?: string;
  backend?: string;
  isolation?: string;
  lease?: string;
  advertInterval?: string;
}

const HEADER = `# An Intertie site. The daemon reads this file when it starts, and on \`intertie reload\`.
# A commented-out setting shows its default, unless it is marked as an example.`;

/** The intertie.toml that `init` writes: the options that were chosen, and the other keys as comments. */
export function configText(options: SiteOptions): string {
  // With no sandbox, any account could submit a task that reads the administrator's token.
  const admitsAccounts = options.backend === 'slurm' && options.isolation !== 'none';
  const chosen: Record<string, Record<string, unknown>> = {
    '': { name: options.name },
    network: {
      listen: options.listen === 'none' ? [] : [options.listen ?? DEFAULT_LISTEN],
      announce: options.announce,
      relay: options.relay,
      lease: options.lease,
      advert_interval: options.advertInterval,
    },
    api: { listen: options.api, unix_accounts: admitsAccounts || undefined },
    backend: { kind: options.backend, isolation: options.isolation },
    resources: { cpus: options.cpus },
  };
  const kind = options.backend ?? DEFAULT_BACKEND.kind;
  const sections = describeConfig()
    .filter(({ backend = kind }) => backend === kind)
    .filter(({ name, exampleName }) => exampleName || !name.endsWith('.NAME'))
    .map((section) => sectionText(section, chosen[section.name]));
  return `${[HEADER, ...sections].join('\n\n')}\n`;
}

function sectionText(section: ConfigSection, chosen: Record<string, unknown> = {}): string {
  const { name, description, exampleName, keys } = section;
  const heading = exampleName ? `# [${name.replace('NAME', exampleName)}]` : name && `[${name}]`;
  const lines = [
    description && comment(description),
    heading,
    ...keys.map((key) => keyText(key, chosen[key.name])),
  ];
  return lines.filter(Boolean).join('\n');
}

/** A key with neither an example nor a fixed default is left out of the file. The manual still lists it. */
function keyText(key: ConfigKey, chosen: unknown): string | undefined {
  const { name, description, example } = key;
  if (chosen !== undefined) return `${comment(description)}\n${name} = ${tomlValue(chosen)}`;
  if (example !== undefined) return `${comment(description)} Example:\n# ${name} = ${tomlValue(example)}`;
  return key.default === undefined || key.default === ''
    ? undefined
    : `${comment(description)}\n# ${name} = ${tomlValue(key.default)}`;
}

/** Makes a TOML comment from the first sentence of a description. */
function comment(description: string): string {
  return `# ${description.split(/(?<=\.) (?=[A-Z])/)[0]}`;
}

/** JSON's strings, numbers and lists are valid TOML. */
function tomlValue(value: unknown): string {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([name, entry]) => `${tomlKey(name)} = ${tomlValue(entry)}`);
  return `{ ${entries.join(', ')} }`;
}

function tomlKey(name: string): string {
  return /^[\w-]+$/.test(name) ? name : JSON.stringify(name);
}
