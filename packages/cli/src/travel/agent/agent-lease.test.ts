import { mkdirSync, mkdtempSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TravelState } from '../state/travel-state.ts';
import { AgentLease, LEASE_SILENCE_MS } from './agent-lease.ts';
import { machineName } from './process-name.ts';

function stateHeldBy(holder) {
  const state = new TravelState('home', mkdtempSync(join(tmpdir(), 'lease-')));
  const dir = join(state.clusterDir, 'agent-lease');
  if (holder) {
    mkdirSync(dir, { recursive: true });
    writeFileSync(join(dir, holder), '');
  }
  return { state, dir };
}

test('one agent holds the lease until it releases it', () => {
  const { state } = stateHeldBy();
  const [first, second] = [new AgentLease(state), new AgentLease(state)];
  expect([first.tryTake(0), second.tryTake(0), second.tryTake(10 * LEASE_SILENCE_MS)]).toEqual([
    true,
    false,
    false,
  ]);
  first.release();
  expect(second.tryTake(0)).toBe(true);
});

test('the lease of a dead process of this machine is taken at once, though its id is in use again', () => {
  expect(new AgentLease(stateHeldBy(`${machineName()}.${process.pid}.1+7`).state).tryTake(0)).toBe(true);
});

test("another machine's lease is taken only once its counter has stood still", () => {
  const { state, dir } = stateHeldBy('other.1.1+1');
  const lease = new AgentLease(state);
  expect(lease.tryTake(0)).toBe(false);
  renameSync(join(dir, 'other.1.1+1'), join(dir, 'other.1.1+2'));
  expect([1, 1.9, 2].map((periods) => lease.tryTake(periods * LEASE_SILENCE_MS))).toEqual([
    false,
    false,
    true,
  ]);
});

test('an agent that was taken for dead learns so, and leaves the lease to its successor', () => {
  const { state, dir } = stateHeldBy();
  const lease = new AgentLease(state);
  lease.tryTake(0);
  renameSync(join(dir, readdirSync(dir)[0]), join(dir, 'other.1.1+1'));
  expect(lease.renew()).toBe(false);
  lease.release();
  expect(readdirSync(dir)).toEqual(['other.1.1+1']);
});
