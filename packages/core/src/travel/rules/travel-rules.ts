/** A directory, or one file such as ~/.bashrc, that its user has allowed to travel. */
export interface AllowedDirectory {
  /** Its real path. */
  path: string;
  /** The only sites that may receive its files, by name. */
  sites?: string[];
  /** Globs for what never leaves it. One with no "/" matches a name at any depth. */
  except: string[];
}

/** What a user has decided with `intertie allow`. */
export interface UserPolicy {
  allowed: AllowedDirectory[];
  /** For a variable that looks secret, by its name: whether a copy gets it, or runs without it. */
  variables: Record<string, 'send' | 'omit'>;
}

/** What a site's administrator has decided for all its users' Slurm jobs. */
export interface SitePolicy {
  /** Software trees that may leave. */
  exported: string[];
  /** Paths and globs that never leave, whatever a user allows. */
  neverLeave: string[];
  /** File systems that look the same on login nodes and compute nodes. */
  shared: string[];
  /** Directories that each compute node has for itself, and that jobs use only for temporary files. */
  nodeLocal: string[];
  /** For a Slurm option such as "constraint=avx2", the tags that a host needs in its place. */
  optionTags: Record<string, string[]>;
  /** Where the Slurm jobs that only deliver a result run. */
  deliveryPartition?: string;
}

/** All that decides which files may leave, and which may be written. Its paths are real paths. */
export interface TravelRules extends SitePolicy, UserPolicy {
  homeDir: string;
  /** Where Intertie keeps the user's settings, records and caches. */
  ownDirs: string[];
  /** What the links among the home directory's dot files lead to or through, as when ~/.local lies on scratch space. */
  dotFileTargets: string[];
}
