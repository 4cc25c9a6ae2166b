/** A path that a job may use. It is absolute, and may lead through links or to nothing. */
export interface Wanted {
  path: string;
  /** How sure that is. Each priority has a budget of its own. */
  priority: Priority;
  /**
   * - exists: it is only shown.
   * - open: a file is sent, and a directory is listed.
   * - search: as for "open", and the code and small files beneath a directory are sent too.
   * - read: a file is sent with its companions and what it names, and a directory with all that fits the budget.
   * - whole: it is mounted as software is.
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

const INDEX = /^\.(bai|crai|csi|tbi|dict|idx|bim|fam|shx|dbf|prj|hdr)$/;

/** The files that a program which is given `name` may open beside it, as bwa opens ref.fa.bwt for ref.fa. */
export function companionsOf(name: string, names: string[]): string[] {
  const stem = name.replace(/(?<=.)\.[^.]+(\.gz)?$/, '');
  return names.filter(
    (other) =>
      other.startsWith(stem) && (other.startsWith(`${name}.`) || INDEX.test(other.slice(stem.length))),
  );
}
