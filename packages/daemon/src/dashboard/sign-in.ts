import type { SessionInfo, SignInCodeInfo } from '@intertie/api';
import { DAY_MS } from '@intertie/core';
import { RequestError } from '../util/request-error.ts';
import { type Credentials, TemporarySecrets } from './temporary-secrets.ts';

/** `intertie dashboard` exchanges a token for a single-use code, and the page exchanges that code for a session. */
export class SignIn {
  readonly #codes = new TemporarySecrets({ lifetimeMs: 300_000, perUser: 8 });
  readonly #sessions = new TemporarySecrets({ lifetimeMs: DAY_MS, perUser: 8 });

  issueCode(credentials: Credentials): SignInCodeInfo {
    const { secret, expiresAt } = this.#codes.issue(credentials);
    return { code: secret, expiresAt };
  }

  openSession(code: string): SessionInfo {
    const credentials = this.#codes.take(code);
    if (credentials) return this.#sessions.issue(credentials);
    throw new RequestError(
      'unauthenticated',
      'That link has been used or has expired. Run `intertie dashboard` for a new one.',
    );
  }

  endSession(secret: string): void {
    this.#sessions.take(secret);
  }

  /** The token that a live session stands for. The caller verifies that token, so revoking it also ends the session. */
  tokenOfSession(secret: string): string | undefined {
    return this.#sessions.lookUp(secret)?.token;
  }
}
