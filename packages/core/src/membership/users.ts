import { LIMITS } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';
import { hashed } from './secrets.ts';

export interface UserRecord {
  tokenHash: string;
}

/** The people who may submit jobs here, each known by a token. */
export class Users {
  readonly #byName: Map<string, UserRecord>;
  readonly #nameByHash = new Map<string, string>();

  constructor(
    private readonly context: Context,
    stored: OpenRecords,
  ) {
    this.#byName = stored.user;
    for (const [name, { tokenHash }] of stored.user) this.#nameByHash.set(tokenHash, name);
  }

  names(): string[] {
    return [...this.#byName.keys()].sort();
  }

  holderOf(token: string): string | undefined {
    return this.#nameByHash.get(hashed(token));
  }

  /** A known user's old token stops working. False if there are too many users. */
  issue(name: string, token: string): boolean {
    if (!this.remove(name) && this.#byName.size >= LIMITS.users) return false;
    const user = { tokenHash: hashed(token) };
    this.#byName.set(name, user);
    this.#nameByHash.set(user.tokenHash, name);
    this.context.put('user', name, user);
    return true;
  }

  /** False for an unknown user. Their jobs go on. */
  remove(name: string): boolean {
    const user = this.#byName.get(name);
    if (!user) return false;
    this.#byName.delete(name);
    this.#nameByHash.delete(user.tokenHash);
    this.context.delete('user', name);
    return true;
  }
}
