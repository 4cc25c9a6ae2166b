import { LIMITS } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { StoredMap } from '../context/stored-map.ts';
import { hashSecret } from './secrets.ts';

export type Role = 'user' | 'admin';

export interface UserRecord {
  /** Absent if a restore has revoked the token. */
  tokenHash?: string;
  role: Role;
  /** The token or the role may have been revoked in records that the site has lost. */
  suspended?: true;
}

export interface User {
  name: string;
  role: Role;
}

/** The people who may submit jobs here, each known by a token. */
export class Users {
  readonly #nameByHash = new Map<string, string>();

  constructor(
    private readonly context: Context,
    private readonly byName: StoredMap<UserRecord>,
  ) {
    for (const name of byName.keys()) this.#indexToken(name);
  }

  names(): string[] {
    return [...this.byName.keys()].sort();
  }

  all(): User[] {
    return this.names().map((name) => ({ name, role: this.roleOf(name) ?? 'user' }));
  }

  roleOf(name: string): Role | undefined {
    return this.byName.get(name)?.role;
  }

  hasToken(name: string): boolean {
    return this.byName.get(name)?.tokenHash !== undefined;
  }

  isSuspended(name: string): boolean {
    return this.byName.get(name)?.suspended === true;
  }

  /** The token's user. Undefined if the token is unknown or its user is suspended. */
  holderOf(token: string): string | undefined {
    const name = this.#nameByHash.get(hashSecret(token));
    return name !== undefined && this.isSuspended(name) ? undefined : name;
  }

  isSuspendedToken(token: string): boolean {
    const name = this.#nameByHash.get(hashSecret(token));
    return name !== undefined && this.isSuspended(name);
  }

  /**
   * Gives each name its token, or gives none if there would be too many users. A known user's old token
   * stops working, and their role stays unless one is given. A new token ends a suspension, unless that
   * would bring back an admin's role that nobody has confirmed.
   */
  issue(tokens: Map<string, string>, role?: Role): (User & { token: string })[] | undefined {
    const newcomers = [...tokens.keys()].filter((name) => !this.byName.has(name));
    if (this.byName.size + newcomers.length > LIMITS.users) return undefined;
    return [...tokens].map(([name, token]) => {
      const known = this.byName.get(name);
      const user: UserRecord = { tokenHash: hashSecret(token), role: role ?? known?.role ?? 'user' };
      if (role === undefined && known?.role === 'admin') user.suspended = known.suspended;
      this.#store(name, user);
      return { name, role: user.role, token };
    });
  }

  /** Returns false for an unknown user. */
  setRole(name: string, role: Role): boolean {
    const user = this.byName.get(name);
    if (user) this.#store(name, { ...user, role });
    return user !== undefined;
  }

  suspend(name: string): void {
    const user = this.byName.get(name);
    if (user) this.#store(name, { ...user, suspended: true });
  }

  confirm(name: string): void {
    const user = this.byName.get(name);
    if (user) this.#store(name, { ...user, suspended: undefined });
  }

  /** Returns false for an unknown user. A removed user's jobs continue. */
  remove(name: string): boolean {
    const user = this.byName.get(name);
    if (!user) return false;
    this.byName.delete(name);
    if (user.tokenHash) this.#nameByHash.delete(user.tokenHash);
    this.context.notify({ kind: 'user-changed', name });
    return true;
  }

  #store(name: string, user: UserRecord): void {
    this.remove(name);
    this.byName.set(name, user);
    this.#indexToken(name);
  }

  #indexToken(name: string): void {
    const tokenHash = this.byName.get(name)?.tokenHash;
    if (tokenHash) this.#nameByHash.set(tokenHash, name);
  }
}
