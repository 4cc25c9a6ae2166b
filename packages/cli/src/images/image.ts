import type { TreeSource } from '../trees/tree-source.ts';

/** How an image starts a command. */
export interface Startup {
  /** Each as NAME=VALUE. */
  env: string[];
  /** Words that set the image's variables and then run the rest. */
  prefix: string[];
  entrypoint: string[];
  /** The entry point's arguments if the user gives none. */
  cmd: string[];
}

export interface Image {
  /** An image that is an unpacked directory has no digest. */
  digest: string | undefined;
  tree: Pick<TreeSource, 'identity' | 'read'>;
  /** `ownVariables` are the names that the user sets with --env. */
  startup(ownVariables: string[]): Startup;
}
