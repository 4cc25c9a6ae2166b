import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { machineMemoryBytes, THIS_PLATFORM, thisMachinesAbi } from '@intertie/common';
import type { DesktopReading } from '@intertie/core';
import type { NodeClass } from '@intertie/protocol';

const GiB = 2 ** 30;
/** The share of the machine's memory that tasks may claim by default. The rest is left to its owner. */
const MEMORY_SHARE = 0.5;
/** The unit of /proc/stat, on every platform that Node runs on. */
const TICK_MS = 10;

/** What the worker offers: what its owner chose, and defaults for the rest. */
export function hardwareOf(chosen: Partial<NodeClass>): NodeClass {
  // The memory is rounded to whole GiB, so that machines that differ by only a few pages form one class.
  const defaultMemoryBytes = GiB * Math.max(1, Math.round((MEMORY_SHARE * machineMemoryBytes()) / GiB));
  const { cpus = availableParallelism(), memoryBytes = defaultMemoryBytes, gpus = 0 } = chosen;
  return { nodes: 1, cpus, memoryBytes, gpus, platform: THIS_PLATFORM, ...thisMachinesAbi() };
}

/** The CPU time of normal-priority programs, less our own. The kernel counts tasks apart, as they are niced. */
function ownersCpuMs(): number {
  const ticks = Number(/^cpu +(\d+)/.exec(readFileSync('/proc/stat', 'latin1'))?.[1]);
  return ticks * TICK_MS - process.cpuUsage().user / 1000;
}

/** Returns a function that reads the local time, and the load of the owner's programs since its previous call. */
export function loadSampler(): () => DesktopReading {
  let last = { nowMs: performance.now(), cpuMs: ownersCpuMs() };
  return () => {
    const [nowMs, cpuMs, date] = [performance.now(), ownersCpuMs(), new Date()];
    const load = Math.max(0, cpuMs - last.cpuMs) / Math.max(1, nowMs - last.nowMs);
    last = { nowMs, cpuMs };
    return { nowMs, load, minuteOfWeek: (date.getDay() * 24 + date.getHours()) * 60 + date.getMinutes() };
  };
}
