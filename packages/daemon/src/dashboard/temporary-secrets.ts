import { createHash, randomBytes } from 'node:crypto';

/** A secret stands for these credentials. The token is checked at each use, so revoking it revokes the secret. */
export interface Credentials {
  user: string;
  token: string;
}

interface SecretLimits {
  lifetimeMs: number;
  /** A user with more secrets than this loses their own oldest, so nobody can push out another user's. */
  perUser: number;
}

function digest(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

/** Secrets that stand in for a token for a while. They live in memory only. */
export class TemporarySecrets {
  /** The map keeps the secrets in the order of their issue, oldest first. */
  readonly #byDigest = new Map<string, Credentials & { expiresAtMs: number }>();

  constructor(
    private readonly limits: SecretLimits,
    private readonly nowMs: () => number = Date.now,
  ) {}

  issue({ user, token }: Credentials): { secret: string; expiresAt: string } {
    const nowMs = this.nowMs();
    const own: string[] = [];
    for (const [key, entry] of this.#byDigest) {
      if (entry.expiresAtMs <= nowMs) this.#byDigest.delete(key);
      else if (entry.user === user) own.push(key);
    }
    for (const key of own.reverse().slice(this.limits.perUser - 1)) this.#byDigest.delete(key);

    const secret = randomBytes(24).toString('base64url');
    const expiresAtMs = nowMs + this.limits.lifetimeMs;
    this.#byDigest.set(digest(secret), { user, token, expiresAtMs });
    return { secret, expiresAt: new Date(expiresAtMs).toISOString() };
  }

  lookUp(secret: string): Credentials | undefined {
    const entry = this.#byDigest.get(digest(secret));
    return entry && entry.expiresAtMs > this.nowMs() ? entry : undefined;
  }

  /** Revokes the secret, and returns what it stood for if it had not expired. */
  take(secret: string): Credentials | undefined {
    const credentials = this.lookUp(secret);
    this.#byDigest.delete(digest(secret));
    return credentials;
  }
}
