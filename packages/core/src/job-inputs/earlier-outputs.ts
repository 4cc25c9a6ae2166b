import {
  haveSameContent,
  isDirectory,
  LIMITS,
  linkProblem,
  type ManifestEntry,
  type SiteId,
  withParents,
} from '@intertie/protocol';
import type { InputRefresh } from '../jobs/feeding.ts';
import type { JobRecord } from '../jobs/job.ts';
import type { PastAttempt } from '../jobs/task.ts';
import { anyTaskMatcher, FeedError, staleInput } from './input-refresh.ts';
import { PathIndex, WILDCARD } from './path-index.ts';

export const MAX_EARLIER_PATHS = LIMITS.filesPerSet + LIMITS.ownInputFiles;

interface Write {
  /** The entry's path is relative to the later job's directory. */
  entry: ManifestEntry;
  job: Pick<JobRecord, 'id' | 'submittedAt'>;
  index: number;
  site: SiteId;
  placedAt: number;
  endedAt: number;
  /** True if --verify could not confirm the file. */
  isDisputed: boolean;
}

interface PathHistory {
  /** The newest writes. There are several if none of them is known to come after the others. */
  latest: Write[];
  overwritten: ManifestEntry[];
}

/** An input. If an earlier job wrote it, `from` is the site whose results hold it. */
export interface Refreshed {
  entry: ManifestEntry;
  from?: SiteId;
}

/**
 * Works out a job's inputs from what earlier jobs wrote to its directory. It gives the files that a shared file system
 * would, and throws a `FeedError` if they cannot be known.
 */
export class EarlierOutputs {
  readonly #paths = new Map<string, PathHistory>();
  /** Outputs of jobs from other directories, under a path that this job has a copy of too. */
  readonly #samePathElsewhere = new Map<string, Write[]>();
  readonly #copies: Set<string>;
  readonly #realPaths: Map<string, string>;
  readonly #matchers: ((path: string) => boolean)[];
  #index: PathIndex | undefined;

  /** `copies` are the input files that were uploaded for all of the job's tasks. */
  constructor(
    private readonly record: JobRecord,
    private readonly refresh: InputRefresh,
    copies: readonly ManifestEntry[],
  ) {
    this.#realPaths = new Map(refresh.links);
    this.#copies = new Set([...copies.map(({ path }) => path), ...this.#realPaths.values()]);
    this.#matchers = [...refresh.patterns, ...refresh.each].map(anyTaskMatcher);
  }

  add(
    { id, submittedAt, directory }: JobRecord,
    attempt: PastAttempt,
    entries: readonly ManifestEntry[],
  ): void {
    const { site, decision, endedAt, outcome } = attempt;
    const isDisputed = outcome.cause === 'unverified' || outcome.cause === 'not-deterministic';
    const writer = {
      job: { id, submittedAt },
      index: attempt.id.task,
      site,
      placedAt: decision.at,
      endedAt,
      isDisputed,
    };
    for (const entry of entries) {
      const path = this.#pathHere(directory, entry.path);
      if (path !== entry.path && this.#copies.has(entry.path) && !isDirectory(entry))
        this.#addSamePath({ ...writer, entry });
      if (path !== undefined && (entry.link !== undefined || this.#isWanted(path)))
        this.#addWrite({ ...writer, entry: { ...entry, path } });
    }
  }

  /** Returns the copies, updated by the earlier outputs, and any new files that match `patterns`. */
  refreshed(copies: readonly ManifestEntry[], patterns: readonly string[]): Refreshed[] {
    const inputs = new Map(copies.map((copy) => [copy.path, this.#newest(copy)]));
    for (const pattern of patterns) {
      for (const path of this.#matching(pattern)) {
        const history = this.#paths.get(path);
        if (!history || inputs.has(path)) continue;
        // As in a fetch, a file on which tasks disagree is left out of a directory, and no older version replaces it.
        const isIncidental = pattern === '**' || (!WILDCARD.test(pattern) && pattern !== path);
        if (!(isIncidental && conflictingWrite(history)))
          inputs.set(path, inputFrom(soleWrite(history), path));
      }
    }
    return [...inputs.values()];
  }

  /** Throws if an earlier job wrote a new file that --each matches, since the tasks were fixed at submission. */
  checkItems(items: ReadonlySet<string | undefined>): void {
    for (const path of this.refresh.each.flatMap((pattern) => this.#matching(pattern))) {
      const write = this.#paths.get(path)?.latest[0];
      const isHidden = path.split('/').some((name) => name.startsWith('.'));
      if (write?.entry.content && !isHidden && !items.has(path))
        throw staleInput(`job ${write.job.id} wrote ${JSON.stringify(path)}, which --each has no task for`);
    }
  }

  #isWanted(path: string): boolean {
    return this.#copies.has(path) || this.#matchers.some((matches) => matches(path));
  }

  /** Undefined if the file lies outside this job's directory, or either directory is unknown. */
  #pathHere(directory: string | undefined, path: string): string | undefined {
    if (directory === undefined || this.record.directory === undefined) return undefined;
    const [there, here] = [directory, this.record.directory].map((each) => each.replace(/\/?$/, '/'));
    return here && `${there}${path}`.startsWith(here) ? `${there}${path}`.slice(here.length) : undefined;
  }

  /** Keeping two different versions is enough, since any copy must differ from one of them. */
  #addSamePath(write: Write): void {
    const known = this.#samePathElsewhere.get(write.entry.path) ?? [];
    if (known.length < 2 && !known.some(({ entry }) => haveSameContent(entry, write.entry)))
      this.#samePathElsewhere.set(write.entry.path, [...known, write]);
  }

  #addWrite(write: Write): void {
    const { path } = write.entry;
    const history = this.#paths.get(path) ?? { latest: [], overwritten: [] };
    if (this.#paths.set(path, history).size > MAX_EARLIER_PATHS)
      throw new FeedError({
        cause: 'inputs-too-large',
        detail: `its inputs match over ${MAX_EARLIER_PATHS} earlier outputs`,
      });
    // Keep at most two different versions from one job's tasks, so that an array costs no more than one task.
    const siblings = history.latest.filter(({ job }) => job.id === write.job.id);
    const duplicate = siblings.find(({ entry }) => haveSameContent(entry, write.entry)) ?? siblings[1];
    if (duplicate) duplicate.endedAt = Math.max(duplicate.endedAt, write.endedAt);
    const all = duplicate ? history.latest : [...history.latest, write];
    history.latest = all.filter((each) => !all.some((other) => comesAfter(other, each)));
    for (const each of all) if (!history.latest.includes(each)) history.overwritten.push(each.entry);
  }

  #newest(copy: ManifestEntry): Refreshed {
    if (isDirectory(copy)) return { entry: copy };
    const { path } = copy;
    const real = this.#realPaths.get(path);
    const isLinked = copy.link === undefined && this.#checkLinks(path, real);
    const history = (isLinked ? undefined : this.#paths.get(path)) ?? this.#paths.get(real ?? path);
    if (!history) {
      const other = this.#samePathElsewhere.get(path)?.find(({ entry }) => !haveSameContent(entry, copy));
      if (!other) return { entry: copy };
      throw staleInput(
        `job ${other.job.id} wrote a different ${JSON.stringify(path)}, and is not known to have been submitted from this directory`,
      );
    }
    const sentAt = this.refresh.sentAt ?? this.record.submittedAt;
    const isCurrent = ({ entry, endedAt }: Write): boolean =>
      endedAt < sentAt && haveSameContent(entry, copy);
    if (history.latest.every(isCurrent)) return { entry: copy };
    const write = soleWrite(history);
    const isOlder =
      write.endedAt >= sentAt ||
      (copy.mtimeUs ?? Infinity) / 1000 <= write.job.submittedAt ||
      history.overwritten.some((entry) => haveSameContent(entry, copy));
    if (isOlder) return inputFrom(write, path);
    throw staleInput(
      `${JSON.stringify(path)} differs from what job ${write.job.id} wrote, and may have been changed since`,
    );
  }

  /** Whether an earlier job wrote a link on this file's path. Throws unless the copy was read through that link. */
  #checkLinks(path: string, real: string | undefined): boolean {
    for (const part of withParents(path)) {
      const write = this.#paths.get(part)?.latest[0];
      if (write?.entry.link === undefined) continue;
      if (targetOf(part, write.entry.link) + path.slice(part.length) === real) return true;
      throw staleInput(
        `job ${write.job.id} made ${JSON.stringify(part)} a link to ${JSON.stringify(write.entry.link)}`,
      );
    }
    return false;
  }

  #matching(pattern: string): string[] {
    this.#index ??= new PathIndex(this.#paths.keys());
    return this.#index.matching(pattern);
  }
}

/**
 * Tasks of one job do not see each other's files, so they are unordered. The job ids are compared as well as the times,
 * so a step of the clock can cause a clash but never lets an older file win.
 */
function comesAfter(later: Write, earlier: Write): boolean {
  return later.job.id > earlier.job.id && later.placedAt >= earlier.endedAt;
}

function conflictingWrite({ latest: [first, ...others] }: PathHistory): Write | undefined {
  return first && others.find(({ entry }) => !haveSameContent(entry, first.entry));
}

function soleWrite(history: PathHistory): Write {
  const [[write], rival] = [history.latest, conflictingWrite(history)];
  if (!write) throw new Error('a path has a history and no write');
  const path = JSON.stringify(write.entry.path);
  const nameOf = ({ job, index }: Write): string => `task ${index} of job ${job.id}`;
  if (rival)
    throw new FeedError({
      cause: 'input-clash',
      detail: `${path} differs between ${nameOf(write)} and ${nameOf(rival)}`,
    });
  if (write.isDisputed) throw staleInput(`--verify could not confirm the ${path} of job ${write.job.id}`);
  return write;
}

function inputFrom({ entry, site, job }: Write, path: string): Refreshed {
  if (entry.link !== undefined && linkProblem(path, entry.link))
    throw staleInput(`job ${job.id} made ${JSON.stringify(path)} a link that leads out of this directory`);
  return { entry: { ...entry, path }, from: site };
}

/** The path that a link at `path` points to. */
export function targetOf(path: string, link: string): string {
  const names = path.split('/').slice(0, -1);
  for (const name of link.split('/')) {
    if (name === '..') names.pop();
    else if (name !== '.' && name !== '') names.push(name);
  }
  return names.join('/');
}
