import { type FileSet, LIMITS } from '@intertie/protocol';
import type { Context, Stored } from '../context/context.ts';
import { getOrCreate } from '../util/collections.ts';

export interface UploadClaim {
  user: string;
  hash: string;
  /** When the file was last announced or uploaded. */
  at: number;
  atUptimeMs?: number;
  /** How many submissions have announced the file and have not been accepted yet. */
  submissions: number;
  /** A job has used the file since it was last announced, so the remaining submissions may be its failed tries. */
  isLeftOver?: boolean;
  /** The file is this tree's manifest, and the claim covers all the tree's files, which may be too many to claim singly. */
  tree?: FileSet;
}

/** This is the number of files that the largest plain job can name. */
export const MAX_CLAIMS_PER_USER = LIMITS.filesPerSet + LIMITS.ownInputFiles;

/** Each uploaded file is looked up in all of its user's claimed trees. */
const MAX_CLAIMED_TREES = 32;

function keyOf({ user, hash }: UploadClaim): string {
  return `${user}/${hash}`;
}

export type UploadTables = { uploadClaim: UploadClaim };

/** Protects a user's uploads from garbage collection, from the start of a submission until a job names them. */
export class Uploads {
  /** The claims are indexed by user, and then by hash. */
  readonly #claims = new Map<string, Map<string, UploadClaim>>();
  /** The trees of those claims that have one, indexed in the same way. */
  readonly #trees = new Map<string, Map<string, FileSet>>();

  constructor(
    private readonly context: Context<UploadTables>,
    stored: Stored<UploadTables>,
  ) {
    for (const claim of stored.uploadClaim.values()) this.#remember(claim);
  }

  users(): string[] {
    return [...this.#claims.keys()];
  }

  isClaimed(user: string, hash: string): boolean {
    return this.#claims.get(user)?.has(hash) ?? false;
  }

  /** Claims files for one more submission. Returns false, and claims none, if the user would have too many claims. */
  claim(user: string, hashes: Iterable<string>): boolean {
    const own = this.#claims.get(user);
    const distinct = [...new Set(hashes)];
    const fresh = distinct.filter((hash) => !own?.has(hash));
    if ((own?.size ?? 0) + fresh.length > MAX_CLAIMS_PER_USER) return false;
    const { now, uptimeMs } = this.context;
    for (const hash of distinct) {
      const { submissions = 0, tree } = own?.get(hash) ?? {};
      this.#save({ user, hash, tree, submissions: submissions + 1, at: now.wallMs, atUptimeMs: uptimeMs });
    }
    return true;
  }

  treesOf(user: string): FileSet[] {
    return [...(this.#trees.get(user)?.values() ?? [])];
  }

  /** Extends the claim on a manifest to its tree's files. Past the limit on trees, each file needs a claim of its own. */
  claimTree(user: string, tree: FileSet): void {
    const { hash } = tree.manifest;
    if (this.treesOf(user).length >= MAX_CLAIMED_TREES) return;
    if (!this.isClaimed(user, hash)) this.claim(user, [hash]);
    const claim = this.#claims.get(user)?.get(hash);
    if (claim && !claim.tree) this.#save({ ...claim, tree });
  }

  /** Releases files that a job now names. Another submission's claim on the same file stays, marked as left over. */
  settle(user: string, hashes: Iterable<string>): void {
    for (const hash of new Set(hashes)) {
      const claim = this.#claims.get(user)?.get(hash);
      if (claim && claim.submissions > 1)
        this.#save({ ...claim, submissions: claim.submissions - 1, isLeftOver: true });
      else if (claim) this.#drop(claim);
    }
  }

  /** Drops old claims, but not while their user may still be sending the rest. Returns whether there were any. */
  expire(keepMs: number, isSending: (user: string) => boolean): boolean {
    const isOld = ({ atUptimeMs = 0 }: UploadClaim): boolean => this.context.uptimeMs - atUptimeMs >= keepMs;
    return this.users()
      .map((user) => !isSending(user) && this.#dropAll(user, isOld))
      .includes(true);
  }

  /** Drops all the user's claims, once the user has said that no submission is in progress. */
  abandon(user: string): void {
    this.#dropAll(user, () => true);
  }

  /** Lets a removed job's inputs be deleted with it. Call this only for a user who is not uploading. */
  dropLeftOvers(user: string): void {
    this.#dropAll(user, ({ isLeftOver = false }) => isLeftOver);
  }

  #dropAll(user: string, isOver: (claim: UploadClaim) => boolean): boolean {
    const over = [...(this.#claims.get(user)?.values() ?? [])].filter(isOver);
    for (const claim of over) this.#drop(claim);
    return over.length > 0;
  }

  #remember(claim: UploadClaim): void {
    getOrCreate(this.#claims, claim.user, () => new Map()).set(claim.hash, claim);
    if (claim.tree) getOrCreate(this.#trees, claim.user, () => new Map()).set(claim.hash, claim.tree);
  }

  #save(claim: UploadClaim): void {
    this.#remember(claim);
    this.context.put('uploadClaim', keyOf(claim), claim);
  }

  #drop(claim: UploadClaim): void {
    const own = this.#claims.get(claim.user);
    own?.delete(claim.hash);
    this.#trees.get(claim.user)?.delete(claim.hash);
    if (own?.size === 0) for (const byUser of [this.#claims, this.#trees]) byUser.delete(claim.user);
    this.context.delete('uploadClaim', keyOf(claim));
  }
}
