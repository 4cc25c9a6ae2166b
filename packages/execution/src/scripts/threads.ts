/**
 * OpenBLAS, MKL, BLIS, PyTorch and nproc all obey OMP_NUM_THREADS. Their own variables are left unset,
 * because those would overrule a user who sets only this one.
 */
const THREAD_VARIABLES = [
  'OMP_NUM_THREADS',
  'GOMAXPROCS',
  'JULIA_NUM_THREADS',
  'JULIA_CPU_THREADS',
  'PYTHON_CPU_COUNT',
  'LOKY_MAX_CPU_COUNT',
  'POLARS_MAX_THREADS',
  'RAYON_NUM_THREADS',
];

/** Variables that size a program's thread pools for its own CPUs, and not for the whole machine. */
export function threadVariables(cpus: number): string[] {
  return THREAD_VARIABLES.map((name) => `${name}=${cpus}`);
}
