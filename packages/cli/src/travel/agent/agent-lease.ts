// Makes one agent serve a user's cluster, across login nodes.
//
// The lease is the only file in its directory. Its name is "free", or else its holder and a counter. Every change is a
// rename from the name last seen, so of two that try only one succeeds. The holder counts up to show that it is alive.

import { existsSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from 'es-toolkit';
import { privateDirectory, type TravelState } from '../state/travel-state.ts';
import { isAliveHere, nameOfProcess, pidIn } from './process-name.ts';

const FREE = 'free';
/** A holder on another machine is dead once its counter has stood still this long, by the clock of whoever watches. */
export const LEASE_SILENCE_MS = 30_000;

export class AgentLease {
  readonly #dir: string;
  /** The name that the file had when this process last saw it, and since when. */
  #seen = { name: '', sinceMs: 0 };
  #count = 0;

  constructor(private readonly state: TravelState) {
    this.#dir = join(state.clusterDir, 'agent-lease');
  }

  /** The holder's process id, if it is alive on this machine. */
  localHolder(): number | undefined {
    const holder = holderIn(this.#read() ?? FREE);
    return isAliveHere(holder) ? pidIn(holder) : undefined;
  }

  /** Takes the lease if it is free, or its holder is dead. To learn that of another machine, call this repeatedly. */
  tryTake(nowMs: number): boolean {
    const name = this.#read() ?? this.#create();
    if (name !== this.#seen.name) this.#seen = { name, sinceMs: nowMs };
    const isAlive = isAliveHere(holderIn(name)) ?? nowMs - this.#seen.sinceMs < LEASE_SILENCE_MS;
    return (name === FREE || !isAlive) && this.renew();
  }

  /** False if another agent has taken over, in which case this one must stop at once. */
  renew(): boolean {
    return this.#renameTo(`${nameOfProcess(process.pid)}+${++this.#count}`);
  }

  release(): void {
    this.#renameTo(FREE);
  }

  #renameTo(name: string): boolean {
    const [error] = attempt(() => renameSync(join(this.#dir, this.#seen.name), join(this.#dir, name)));
    // NFS can report that a rename failed when it was only the reply that was lost.
    if (error && !existsSync(join(this.#dir, name))) return false;
    this.#seen.name = name;
    return true;
  }

  #read(): string | undefined {
    return attempt(() => readdirSync(this.#dir))[1]?.[0];
  }

  /** A directory cannot be renamed over one that holds a file, so there is never a second lease. */
  #create(): string {
    const fresh = mkdtempSync(join(privateDirectory(this.state.clusterDir), 'new-lease-'));
    writeFileSync(join(fresh, FREE), '');
    attempt(() => renameSync(fresh, this.#dir));
    rmSync(fresh, { recursive: true, force: true });
    return FREE;
  }
}

function holderIn(name: string): string {
  return name.split('+')[0] ?? '';
}
