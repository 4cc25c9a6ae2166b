import { HOUR_MS, OPEN_RULES } from '@intertie/core';
import { between, logUniform, pick, type Uniform } from '../util/seeds.ts';
import type { FailureMode, FaultySite } from './faulty-site.ts';
import type { Simulation } from './simulation.ts';
import { LEASE_MS, LONGEST_FAULT_MS } from './timing.ts';

const MAX_SKEW_MS = HOUR_MS;
const MAX_STEPS_TO_CRASH = 15;
const RESENT_MESSAGES = 20;

/** Injects a fault of a random kind at one site or link. */
export function injectRandomFault(simulation: Simulation): void {
  const { network, time, uniform } = simulation;
  const [site, other] = [pick(network.sites, uniform), pick(network.sites, uniform)];
  const forMs = drawDurationMs(uniform);
  const faults = {
    crashes: () => failSoon(simulation, site, 'crash'),
    'power cuts': () => failSoon(simulation, site, 'cutPower'),
    'roll-backs': () => planRollback(simulation, site),
    reboots: () => {
      site.crash();
      site.machine.reboot();
      time.after(forMs, () => site.start());
    },
    'full disks': () => {
      site.disk = pick(['spool full', 'spool and store full'] as const, uniform);
      time.after(forMs, () => {
        site.disk = 'has space';
      });
    },
    echoes: () => network.resendOld(RESENT_MESSAGES),
    pauses: () => site.pause(forMs),
    'clock steps': () => site.stepClock(drawSkewMs(uniform)),
    drains: () => {
      const [drain, evict] = [pick(['guests', 'all'] as const, uniform), uniform() < 0.5];
      site.request(({ administration }) => administration.drain(drain, evict));
      time.after(forMs, () => site.request(({ administration }) => administration.resume()));
    },
    caps: () => {
      // The cap is never below a task's CPUs, since that could rightly leave --verify with too few sites.
      const each = { cpus: 2, rate: { tasks: between(1, 3, uniform), perMs: LEASE_MS } };
      const rules = { ...OPEN_RULES, guests: { ...OPEN_RULES.guests, each } };
      site.request(({ administration }) => administration.applyRules(rules));
    },
    partitions: () => network.cut(site, other),
    'one-way partitions': () => network.blockOneWay(site, other),
  };
  const kinds = Object.entries(faults).filter(([kind]) => simulation.bug.faults?.includes(kind) ?? true);
  const [name, inject] = pick(kinds, uniform);
  if (name.endsWith('partitions')) time.after(forMs, () => network.heal());
  // These faults are counted when they happen, since the step or the time that they are planned for may never come.
  if (!['crashes', 'power cuts', 'roll-backs'].includes(name)) simulation.count(name);
  inject();
}

/** Kills the gateway within its next few steps, and starts it again later. */
export function failSoon({ time, uniform }: Simulation, site: FaultySite, mode: FailureMode): void {
  site.failAfter(between(0, MAX_STEPS_TO_CRASH, uniform), mode);
  time.after(drawDurationMs(uniform), () => site.start());
}

/** Takes a snapshot now, and rolls the site back to it later, perhaps more than once. */
export function planRollback(simulation: Simulation, site: FaultySite): void {
  const { time, uniform, snapshotted } = simulation;
  if (snapshotted.has(site)) return;
  snapshotted.add(site);
  const restore = site.snapshot();
  const rollBack = (): void => {
    if (!simulation.isInFaultPhase) return;
    simulation.count('roll-backs');
    restore();
    // A machine that is brought back often has the wrong time.
    if (uniform() < 0.3) site.stepClock(drawSkewMs(uniform));
    time.after(drawDurationMs(uniform), () => site.start());
    if (uniform() < 0.25) time.after(drawDurationMs(uniform), rollBack);
    else snapshotted.delete(site);
  };
  // A restart before the roll-back gives the lost history an epoch of its own.
  if (uniform() < 0.3) failSoon(simulation, site, 'crash');
  time.after(drawDurationMs(uniform), rollBack);
}

export function drawSkewMs(uniform: Uniform): number {
  return between(-MAX_SKEW_MS, MAX_SKEW_MS, uniform);
}

function drawDurationMs(uniform: Uniform): number {
  return Math.ceil(logUniform(100, LONGEST_FAULT_MS, uniform));
}
