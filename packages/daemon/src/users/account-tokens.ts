import { createHmac } from 'node:crypto';
import { DAY_MS } from '@intertie/core';
import { isSameSecret } from '../config/secrets.ts';

export interface UnixAccount {
  name: string;
  uid: number;
}

/**
 * Tokens for Unix accounts that MUNGE has proved. They are signed and not stored, since every command asks for one.
 * The key is the site's own token, so they outlive a restart, and end when that token is replaced.
 */
export class AccountTokens {
  constructor(
    private readonly siteToken: string,
    private readonly nowMs: () => number = Date.now,
  ) {}

  issue({ name, uid }: UnixAccount): string {
    const claim = `account:${name}:${uid}:${this.nowMs() + DAY_MS}`;
    return `${claim}:${this.#signatureOf(claim)}`;
  }

  /** Undefined unless this site issued the token, within the last day. */
  accountOf(token: string): UnixAccount | undefined {
    const [, claim = '', name = '', uid, expiresAtMs, signature = ''] =
      /^(account:([^:]+):(\d+):(\d+)):(.+)$/.exec(token) ?? [];
    const isValid = Number(expiresAtMs) > this.nowMs() && isSameSecret(signature, this.#signatureOf(claim));
    return isValid ? { name, uid: Number(uid) } : undefined;
  }

  #signatureOf(claim: string): string {
    return createHmac('sha256', this.siteToken).update(claim).digest('base64url');
  }
}
