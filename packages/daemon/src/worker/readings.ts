import { readFileSync } from 'node:fs';
import type { DesktopReading } from '@intertie/core';

/** The unit of /proc/stat, on every platform that Node runs on. */
const TICK_MS = 10;

/** Time in programs of normal priority, less our own. Tasks have the lowest, and so are counted apart. */
function ownersCpuMs(): number {
  const ticks = Number(/^cpu +(\d+)/.exec(readFileSync('/proc/stat', 'latin1'))?.[1]);
  return ticks * TICK_MS - process.cpuUsage().user / 1000;
}

/** Each call of the result reads the clock, and the owner's load since the call before. */
export function machineReader(): () => DesktopReading {
  let last = { nowMs: performance.now(), cpuMs: ownersCpuMs() };
  return () => {
    const [nowMs, cpuMs, date] = [performance.now(), ownersCpuMs(), new Date()];
    const load = Math.max(0, cpuMs - last.cpuMs) / Math.max(1, nowMs - last.nowMs);
    last = { nowMs, cpuMs };
    return { nowMs, load, minuteOfWeek: (date.getDay() * 24 + date.getHours()) * 60 + date.getMinutes() };
  };
}
