/** A path that a job may use. It is absolute, and may lead through links or to nothing. */
export interface Wanted {
  path: string;
  /** How sure that is. Each priority has a budget of its own. */
  priority: Priority;
  /**
   * | `use`  | A file                                       | A directory                      |
   * | ------ | -------------------------------------------- | -------------------------------- |
   * | exists | is shown                                     | is shown                         |
   * | open   | is sent                                      | is listed                        |
   * | search | is sent                                      | is sent as the job's own is      |
   * | read   | is sent, with its companions and what it names | is sent within its budget      |
   * | whole  | is mounted as software is                    | is mounted as software is        |
   */
  use: 'exists' | 'open' | 'search' | 'read' | 'whole';
}

export const PRIORITIES = ['needed', 'nearby', 'likely'] as const;
export type Priority = (typeof PRIORITIES)[number];

export interface Budget {
  entries: number;
  bytes: number;
  softwareTrees: number;
}

const MiB = 2 ** 20;

/** A guess that is too generous makes a copy not worth its transfer, and one that is too mean costs one more copy. */
export function budgets(hasJustMissed: boolean): Record<Priority, Budget> {
  return {
    needed: { entries: 100_000, bytes: 65_536 * MiB, softwareTrees: 200 },
    nearby: { entries: 10_000, bytes: 64 * MiB, softwareTrees: 0 },
    likely: { entries: 10_000, bytes: (hasJustMissed ? 4_096 : 512) * MiB, softwareTrees: 8 },
  };
}

const CODE =
  /(\.(py|R|r|Rmd|sh|bash|pl|pm|rb|jl|m|lua|tcl|awk|c|h|cc|cpp|hpp|cu|f|f90|F90|mk|smk|nf|ya?ml|json|toml|ini|cfg|conf)|\/([Mm]akefile|Snakefile))$/;
const MAX_CODE_BYTES = MiB;

export function isCode(path: string, { bytes, mode }: { bytes: number; mode: number }): boolean {
  return bytes <= MAX_CODE_BYTES && (CODE.test(path) || (mode & 0o100) !== 0);
}

/** Whether a program that is given `name` may open `other` beside it, as bwa opens ref.fa.bwt for ref.fa. */
export function isCompanion(name: string, other: string): boolean {
  const stem = name.replace(/\.[^.]+(\.gz)?$/, '');
  const isIndex = /^\.(bai|crai|csi|tbi|dict|idx|bim|fam|shx|dbf|prj|hdr)$/.test(other.slice(stem.length));
  return other.startsWith(`${name}.`) || (other.startsWith(stem) && isIndex);
}
