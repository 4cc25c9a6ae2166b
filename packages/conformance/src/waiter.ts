import { setTimeout as sleep } from 'node:timers/promises';
import { must } from './verdict.ts';

const POLL_MS = 5;

type Look<Value> = () => Value | undefined | false;

export function seconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(1))} s`;
}

/** Every wait of a run goes through here, so each has a bound, and all end when the run is interrupted. */
export class Waiter {
  constructor(
    readonly patienceMs: number,
    private readonly interrupted: AbortSignal,
  ) {}

  /** For calls into libp2p. */
  deadline(): AbortSignal {
    return AbortSignal.any([this.interrupted, AbortSignal.timeout(this.patienceMs)]);
  }

  pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.interrupted });
  }

  /** Undefined if the time passes first. */
  async within<Value>(ms: number, look: Look<Value>): Promise<Value | undefined> {
    for (const endMs = performance.now() + ms; ; await this.pause(POLL_MS)) {
      const value = look();
      if (value) return value;
      if (performance.now() >= endMs) return undefined;
    }
  }

  /** It is a breach if `what` does not come. */
  async expect<Value>(what: string, look: Look<Value>, ms = this.patienceMs): Promise<Value> {
    const value = await this.within(ms, look);
    must(value, `waited ${seconds(ms)} in vain for ${what}`);
    return value;
  }
}
