import { readFileSync } from 'node:fs';

export async function seconds(action) {
  const beganMs = performance.now();
  await action();
  return (performance.now() - beganMs) / 1000;
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export async function medianOf(runs, measure) {
  const values = [];
  while (values.length < runs) values.push(await measure());
  return median(values);
}

export function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The most memory that a live process has had resident, by the kernel's own count. */
export function peakMb(pid) {
  return Math.round(statusMb(pid, 'VmHWM') ?? 0);
}

export function residentMb(pid) {
  const megabytes = statusMb(pid, 'VmRSS');
  if (megabytes === undefined) throw new Error(`process ${pid} has ended`);
  return megabytes;
}

function statusMb(pid, field) {
  const kibibytes = new RegExp(`${field}:\\s+(\\d+)`).exec(readProc(pid, 'status'))?.[1];
  return kibibytes === undefined ? undefined : (Number(kibibytes) * 1024) / 1e6;
}
