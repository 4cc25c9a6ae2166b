import { setTimeout as sleep } from 'node:timers/promises';
import { must } from './verdict.ts';

const POLL_MS = 5;

type Condition<Value> = () => Value | undefined | false;

export function seconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(1))} s`;
}

/** Every wait of a run goes through here, so each has a bound, and all end when the run is interrupted. */
export class Waiter {
  constructor(
    readonly timeoutMs: number,
    private readonly interrupted: AbortSignal,
  ) {}

  /** A signal that bounds one call into libp2p. */
  deadline(): AbortSignal {
    return AbortSignal.any([this.interrupted, AbortSignal.timeout(this.timeoutMs)]);
  }

  pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.interrupted });
  }

  /** Polls until the condition gives a value. Resolves to undefined if the time passes first. */
  async within<Value>(ms: number, condition: Condition<Value>): Promise<Value | undefined> {
    for (const endMs = performance.now() + ms; ; await this.pause(POLL_MS)) {
      const value = condition();
      if (value) return value;
      if (performance.now() >= endMs) return undefined;
    }
  }

  /** Like `within`, but fails the case if the time passes. `what` names the awaited thing in the message. */
  async expect<Value>(what: string, condition: Condition<Value>, ms = this.timeoutMs): Promise<Value> {
    const value = await this.within(ms, condition);
    must(value, `waited ${seconds(ms)} in vain for ${what}`);
    return value;
  }
}
