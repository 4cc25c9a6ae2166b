import { HOUR_MS, OPEN_RULES } from '@intertie/core';
import { between, logUniform, pick, type Uniform } from '../seeds.ts';
import type { Death, FaultySite } from './faulty-site.ts';
import { LEASE_MS, LONGEST_FAULT_MS } from './pace.ts';
import type { Trial } from './trial.ts';

const MAX_SKEW_MS = HOUR_MS;
const MAX_STEPS_TO_CRASH = 15;
const ECHOED_MESSAGES = 20;

/** Strikes one site, or one link, with a fault of any kind. */
export function strikeAtRandom(trial: Trial): void {
  const { network, time, uniform } = trial;
  const [site, other] = [pick(network.sites, uniform), pick(network.sites, uniform)];
  const forMs = drawDurationMs(uniform);
  const faults = {
    crashes: () => dieSoon(trial, site, 'crash'),
    'power cuts': () => dieSoon(trial, site, 'cutPower'),
    'roll-backs': () => planRollback(trial, site),
    reboots: () => {
      site.crash();
      site.machine.reboot();
      time.after(forMs, () => site.start());
    },
    'full disks': () => {
      site.disk = pick(['spool full', 'spool and store full'] as const, uniform);
      time.after(forMs, () => {
        site.disk = 'roomy';
      });
    },
    echoes: () => network.echo(ECHOED_MESSAGES),
    pauses: () => site.pause(forMs),
    'clock steps': () => site.stepClock(drawSkewMs(uniform)),
    drains: () => {
      const [drain, evict] = [pick(['guests', 'all'] as const, uniform), uniform() < 0.5];
      site.request(({ administration }) => administration.drain(drain, evict));
      time.after(forMs, () => site.request(({ administration }) => administration.resume()));
    },
    caps: () => {
      // Never below a task's width, which could rightly leave --verify with too few sites.
      const each = { cpus: 2, rate: { tasks: between(1, 3, uniform), perMs: LEASE_MS } };
      const rules = { ...OPEN_RULES, guests: { ...OPEN_RULES.guests, each } };
      site.request(({ administration }) => administration.applyRules(rules));
    },
    partitions: () => network.cut(site, other),
    'one-way partitions': () => network.deafen(site, other),
  };
  const kinds = Object.entries(faults).filter(([kind]) => trial.bug.faults?.includes(kind) ?? true);
  const [name, strike] = pick(kinds, uniform);
  if (name.endsWith('partitions')) time.after(forMs, () => network.mend());
  // These are counted when they happen, since the step or the time that they are planned for may never come.
  if (!['crashes', 'power cuts', 'roll-backs'].includes(name)) trial.count(name);
  strike();
}

/** Kills the gateway within its next few steps, and starts it again later. */
export function dieSoon({ time, uniform }: Trial, site: FaultySite, death: Death): void {
  site.dieAfter(between(0, MAX_STEPS_TO_CRASH, uniform), death);
  time.after(drawDurationMs(uniform), () => site.start());
}

/** Takes a snapshot now, and rolls the site back to it later, perhaps more than once. */
export function planRollback(trial: Trial, site: FaultySite): void {
  const { time, uniform, snapshotted } = trial;
  if (snapshotted.has(site)) return;
  snapshotted.add(site);
  const restore = site.snapshot();
  const rollBack = (): void => {
    if (!trial.isStorming) return;
    trial.count('roll-backs');
    restore();
    // A machine that is brought back often has the wrong time.
    if (uniform() < 0.3) site.stepClock(drawSkewMs(uniform));
    time.after(drawDurationMs(uniform), () => site.start());
    if (uniform() < 0.25) time.after(drawDurationMs(uniform), rollBack);
    else snapshotted.delete(site);
  };
  // The past that is lost may have had an epoch of its own.
  if (uniform() < 0.3) dieSoon(trial, site, 'crash');
  time.after(drawDurationMs(uniform), rollBack);
}

export function drawSkewMs(uniform: Uniform): number {
  return between(-MAX_SKEW_MS, MAX_SKEW_MS, uniform);
}

function drawDurationMs(uniform: Uniform): number {
  return Math.ceil(logUniform(100, LONGEST_FAULT_MS, uniform));
}
