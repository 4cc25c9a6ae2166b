import { LIMITS } from '@intertie/protocol';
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
}

/** This is the number of files that the largest plain job can name. */
export const MAX_CLAIMS_PER_USER = LIMITS.filesPerSet + LIMITS.ownInputFiles;

function keyOf({ user, hash }: UploadClaim): string {
  return `${user}/${hash}`;
}

export type UploadTables = { uploadClaim: UploadClaim };

/** Protects a user's uploads from garbage collection, from the start of a submission until a job names them. */
export class Uploads {
  /** The claims are indexed by user, and then by hash. */
  readonly #claims = new Map<string, Map<string, UploadClaim>>();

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
      const submissions = (own?.get(hash)?.submissions ?? 0) + 1;
      this.#save({ user, hash, submissions, at: now.wallMs, atUptimeMs: uptimeMs });
    }
    return true;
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
  }

  #save(claim: UploadClaim): void {
    this.#remember(claim);
    this.context.put('uploadClaim', keyOf(claim), claim);
  }

  #drop(claim: UploadClaim): void {
    const own = this.#claims.get(claim.user);
    own?.delete(claim.hash);
    if (own?.size === 0) this.#claims.delete(claim.user);
    this.context.delete('uploadClaim', keyOf(claim));
  }
}
