import { type Comparison, lookAtHome } from './comparison.ts';
import type { Context } from './context.ts';
import { GPU_PATH, HARMLESS_DEVICE, HARMLESS_MISS } from './harmless.ts';
import { childOf, nameOf, parentOf } from './paths.ts';

const GPU_DEVICE = /^\/dev\/nvidia\d+$/;

/** Demands that what a copy looked for in vain is missing at home too. */
export class Misses {
  /** The first missing part of each path, where home is known to lack it. */
  readonly #proven = new Set<string>();
  /** The paths that this login node lacks and a compute node may have, by their first missing part. */
  readonly #unproven = new Map<string, string>();
  readonly #hasGpu: boolean;

  constructor(
    private readonly context: Context,
    private readonly comparison: Comparison,
  ) {
    this.#hasGpu = context.copy.trace.accesses.some(
      ({ kind, path }) => kind !== 'missed' && GPU_DEVICE.test(path),
    );
  }

  /** `path` is real as far as the copy got. */
  check(path: string, followsLink: boolean): void {
    const { home, places, preconditions, findings } = this.context;
    if (HARMLESS_MISS.test(path)) return;
    const { last, path: real, entry } = lookAtHome(home, path, followsLink);
    if (entry) {
      // Without the links on the way, the next copy would miss it again.
      if (real !== path) findings.missed.add(path);
      this.comparison.unexpected(real);
    } else if (places.isTemporary(real)) {
      if (places.isTemporaryRoot(real)) this.#cannotCheck(real);
    } else if (places.isCheckable(real)) {
      this.#proven.add(last);
      if (places.sourceOf(real) !== 'system')
        preconditions.prefer({ kind: 'absent', path: real }, !places.isInWritableMount(real));
    } else this.#unproven.set(last, real);
  }

  /** /proc and /sys describe the machine, which differs from node to node at home too. Its devices can decide a result. */
  checkKernel(path: string): void {
    const isDevice = path === '/dev' || path.startsWith('/dev/');
    if (path === '/dev' || GPU_PATH.test(path) ? !this.#hasGpu : isDevice && !HARMLESS_DEVICE.test(path))
      this.context.findings.add('other-system', { kind: 'missed-device', subject: path });
  }

  /**
   * Git and many others look for one name in each directory from theirs up to the root. Such a search passes through
   * directories that cannot be checked, where no node would have that name either.
   */
  finish(): void {
    const deepestFirst = [...this.#proven, ...this.#unproven.keys()].sort((a, b) => b.length - a.length);
    const searched = new Set<string>();
    for (const gap of deepestFirst) {
      const path = this.#unproven.get(gap);
      if (path !== undefined && !searched.has(gap)) this.#cannotCheck(path);
      else searched.add(childOf(parentOf(parentOf(gap)), nameOf(gap)));
    }
  }

  #cannotCheck(path: string): void {
    this.context.findings.add('other-system', { kind: 'cannot-check', subject: path });
  }
}
