import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';

export interface UploadClaim {
  user: string;
  hash: string;
  /** When it was last asked about or sent. */
  at: number;
  /** The submissions that have announced it, and have yet to be acknowledged. */
  submissions: number;
}

function keyOf(user: string, hash: string): string {
  return `${user}/${hash}`;
}

/** Keeps a user's files from the first word of a submission until its job names them. */
export class Uploads {
  readonly #claims: Map<string, UploadClaim>;

  constructor(
    private readonly context: Context,
    stored: OpenRecords,
  ) {
    this.#claims = stored.uploadClaim;
  }

  isClaimed(user: string, hash: string): boolean {
    return this.#claims.has(keyOf(user, hash));
  }

  /** One more submission is going to name these files. */
  claim(user: string, hashes: Iterable<string>): void {
    for (const hash of new Set(hashes)) {
      const submissions = (this.#claims.get(keyOf(user, hash))?.submissions ?? 0) + 1;
      this.#save({ user, hash, submissions, at: this.context.now.wallMs });
    }
  }

  /** A job names them now. Another submission's claim on the same file stays. */
  settle(user: string, hashes: Iterable<string>): void {
    for (const hash of new Set(hashes)) {
      const claim = this.#claims.get(keyOf(user, hash));
      if (claim && claim.submissions > 1) this.#save({ ...claim, submissions: claim.submissions - 1 });
      else if (claim) this.#drop(claim);
    }
  }

  /** Drops old claims, but not while their user may still be sending the rest. Returns whether there were any. */
  expire(keepMs: number, isSending: (user: string) => boolean): boolean {
    return this.#dropAll(({ user, at }) => this.context.now.wallMs - at >= keepMs && !isSending(user));
  }

  /** The user's word that no submission is under way. */
  abandon(user: string): void {
    this.#dropAll((claim) => claim.user === user);
  }

  #dropAll(isOver: (claim: UploadClaim) => boolean): boolean {
    const over = [...this.#claims.values()].filter(isOver);
    for (const claim of over) this.#drop(claim);
    return over.length > 0;
  }

  #save(claim: UploadClaim): void {
    const key = keyOf(claim.user, claim.hash);
    this.#claims.set(key, claim);
    this.context.put('uploadClaim', key, claim);
  }

  #drop({ user, hash }: UploadClaim): void {
    this.#claims.delete(keyOf(user, hash));
    this.context.delete('uploadClaim', keyOf(user, hash));
  }
}
