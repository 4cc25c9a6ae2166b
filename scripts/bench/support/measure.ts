import { readProc } from '@intertie/common';

/** `took` is in seconds. */
export async function timed<T>(action: () => T): Promise<{ result: Awaited<T>; took: number }> {
  const beganMs = performance.now();
  const result = await action();
  return { result, took: (performance.now() - beganMs) / 1000 };
}

export async function seconds(action: () => unknown): Promise<number> {
  return (await timed(action)).took;
}

/** Of an even number of values, the higher of the middle two. */
export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export async function medianOf(runs: number, measure: () => Promise<number>): Promise<number> {
  const values: number[] = [];
  while (values.length < runs) values.push(await measure());
  return median(values);
}

/** Calls `sample` at intervals until `work` has settled. */
export function sampling<T>(work: Promise<T>, everyMs: number, sample: () => unknown): Promise<T> {
  const timer = setInterval(sample, everyMs);
  return work.finally(() => clearInterval(timer));
}

export function childrenOf(pid: number): number[] {
  return readProc(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
}

/** The most memory that a live process has had resident, by the kernel's own count. */
export function peakMb(pid: number): number {
  return Math.round(statusMb(pid, 'VmHWM') ?? 0);
}

export function residentMb(pid: number): number {
  const megabytes = statusMb(pid, 'VmRSS');
  if (megabytes === undefined) throw new Error(`process ${pid} has ended`);
  return megabytes;
}

function statusMb(pid: number, field: string): number | undefined {
  const kibibytes = new RegExp(`${field}:\\s+(\\d+)`).exec(readProc(pid, 'status'))?.[1];
  return kibibytes === undefined ? undefined : (Number(kibibytes) * 1024) / 1e6;
}

/** A benchmark's size, unless the environment gives another. */
export function sizeFrom(variable: string, usual: number): number {
  const size = Number(process.env[variable] ?? usual);
  if (Number.isInteger(size) && size >= 1_000) return size;
  throw new Error(`${variable} must be a whole number, and at least 1000.`);
}
