import { OPEN_RULES } from '@intertie/core';
import { between, pick } from '../util/seeds.ts';
import { NO_MESSAGE_FAULTS } from './faulty-network.ts';
import { drawSkewMs, injectRandomFault } from './random-faults.ts';
import { planRandomJob, submitProbe } from './random-jobs.ts';
import type { Simulation } from './simulation.ts';
import { FAULT_PHASE_MS, LEASE_MS, LONGEST_FAULT_MS, SETTLING_MS } from './timing.ts';

/** Injects faults for a while, heals them, lets the federation settle, and returns the promises that were broken. */
export function runPhases(simulation: Simulation): string[] {
  const { sites } = simulation.network;
  for (const site of sites) {
    site.stepClock(drawSkewMs(simulation.uniform));
    site.start();
  }
  simulation.time.runTo(100);
  runFaultPhase(simulation);
  healAll(simulation);
  settle(simulation);
  probeRolledBackSites(simulation);
  const stored = new Map(sites.flatMap((site) => site.endings()).map(({ task, state }) => [task, state]));
  simulation.checker.record({ kind: 'settled', leftovers: leftovers(simulation), stored });
  for (const state of stored.values()) simulation.count(`tasks ${state}`);
  return simulation.checker.violations;
}

function runFaultPhase(simulation: Simulation): void {
  const { time, network, uniform } = simulation;
  const chance = (max: number): number => pick([0, max / 10, max], uniform);
  network.messageFaults = {
    loss: chance(0.3),
    repetition: chance(0.3),
    delay: chance(0.5),
    maxDelayMs: LONGEST_FAULT_MS,
  };
  for (let jobs = between(1, 3, uniform); jobs > 0; jobs--) planRandomJob(simulation);
  for (let faults = between(0, 10, uniform); faults > 0; faults--)
    time.after(between(0, FAULT_PHASE_MS, uniform), () => injectRandomFault(simulation));
  time.runTo(time.nowMs + FAULT_PHASE_MS);
  simulation.isInFaultPhase = false;
}

function healAll(simulation: Simulation): void {
  const { time, network } = simulation;
  network.messageFaults = NO_MESSAGE_FAULTS;
  network.heal();
  for (const site of network.sites) {
    site.failAfter(Number.POSITIVE_INFINITY);
    site.disk = 'has space';
    site.start();
  }
  // First let every delayed message arrive and every pause end: one of them may yet start something.
  time.runTo(time.nowMs + LONGEST_FAULT_MS);
  for (const site of network.sites) {
    site.request(({ administration }) => {
      administration.applyRules(OPEN_RULES);
      administration.resume();
    });
  }
}

/** Runs until no site holds anything, or for so long that it never will. */
function settle(simulation: Simulation): void {
  const { time } = simulation;
  const endMs = time.nowMs + SETTLING_MS;
  do {
    for (const site of simulation.network.sites)
      site.request(({ suspensions }) => suspensions.confirm(suspensions.list()));
    time.runTo(time.nowMs + LEASE_MS);
  } while (time.nowMs < endMs && leftovers(simulation).length > 0);
}

/** A site that was rolled back must be able to send work to each partner, and to get work from each. */
function probeRolledBackSites(simulation: Simulation): void {
  const { sites } = simulation.network;
  const pairs = sites.flatMap((home) =>
    sites.flatMap((host) => (home !== host && home.rollbacks + host.rollbacks > 0 ? { home, host } : [])),
  );
  for (const { home, host } of pairs) submitProbe(simulation, home, host);
  if (pairs.length > 0) settle(simulation);
}

function leftovers(simulation: Simulation): string[] {
  return simulation.network.sites.flatMap((site) => site.leftovers());
}
