import { createHash, randomBytes } from 'node:crypto';

/** Whom a pass speaks for. It is worth no more than their token is at the moment of use. */
export interface Holder {
  user: string;
  token: string;
}

export interface PassRules {
  lifetimeMs: number;
  /** Beyond this a user loses their own oldest pass, so nobody can push out another's. */
  perUser: number;
}

function digest(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

/** Secrets that stand in for a token for a while. They live in memory only. */
export class TemporarySecrets {
  /** Oldest first. */
  readonly #byDigest = new Map<string, Holder & { expiresAtMs: number }>();

  constructor(
    private readonly rules: PassRules,
    private readonly nowMs: () => number = Date.now,
  ) {}

  issue({ user, token }: Holder): { secret: string; expiresAt: string } {
    const nowMs = this.nowMs();
    const own: string[] = [];
    for (const [key, pass] of this.#byDigest) {
      if (pass.expiresAtMs <= nowMs) this.#byDigest.delete(key);
      else if (pass.user === user) own.push(key);
    }
    for (const key of own.reverse().slice(this.rules.perUser - 1)) this.#byDigest.delete(key);

    const secret = randomBytes(24).toString('base64url');
    const expiresAtMs = nowMs + this.rules.lifetimeMs;
    this.#byDigest.set(digest(secret), { user, token, expiresAtMs });
    return { secret, expiresAt: new Date(expiresAtMs).toISOString() };
  }

  holderOf(secret: string): Holder | undefined {
    const pass = this.#byDigest.get(digest(secret));
    return pass && pass.expiresAtMs > this.nowMs() ? pass : undefined;
  }

  /** Ends the pass, and returns whose it was if it was still good. */
  take(secret: string): Holder | undefined {
    const holder = this.holderOf(secret);
    this.#byDigest.delete(digest(secret));
    return holder;
  }
}
