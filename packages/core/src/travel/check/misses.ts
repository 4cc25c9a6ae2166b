import { isWithin } from '../rules/path-rules.ts';
import { type Comparison, lookAtHome } from './comparison.ts';
import type { Context } from './context.ts';
import { GPU_PATH, HARMLESS_DEVICE, HARMLESS_MISS } from './harmless.ts';
import { ancestorsOf } from './paths.ts';

const GPU_DEVICE = /^\/dev\/nvidia\d+$/;
/** The longest way that programs search upwards for is such as "lib/python3.12/os.py". */
const MAX_SEARCHED_PARTS = 3;

/** Demands that what a copy looked for in vain is missing at home too. */
export class Misses {
  /** All that home lacks too. */
  readonly #missing = new Set<string>();
  /** The paths that this login node lacks, and that a compute node may have. */
  readonly #unproven: string[] = [];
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
    const { path: real, entry } = lookAtHome(home, path, followsLink);
    if (!entry) this.#missing.add(real);
    if (entry) {
      // Without the links on the way, the next copy would miss it again.
      if (real !== path) findings.missed.add(path);
      this.comparison.unexpected(real);
    } else if (places.isTemporary(real)) {
      if (places.isTemporaryRoot(real)) this.#cannotCheck(real);
    } else if (places.isCheckable(real)) {
      if (places.sourceOf(real) !== 'system')
        preconditions.prefer({ kind: 'absent', path: real }, !places.isInWritableMount(real));
    } else this.#unproven.push(real);
  }

  /** /proc and /sys describe the machine, which differs from node to node at home too. Its devices can decide a result. */
  checkKernel(path: string): void {
    const isDevice = path === '/dev' || path.startsWith('/dev/');
    if (path === '/dev' || GPU_PATH.test(path) ? !this.#hasGpu : isDevice && !HARMLESS_DEVICE.test(path))
      this.context.findings.add('other-system', { kind: 'missed-device', subject: path });
  }

  finish(): void {
    const path = this.#unproven.find((each) => !this.#isOfUpwardSearch(each));
    if (path !== undefined) this.#cannotCheck(path);
  }

  /**
   * Git, Python and many others look for one name in each directory from theirs up to the root. Such a search passes
   * through directories that cannot be checked, where no node would have that name either.
   */
  #isOfUpwardSearch(path: string): boolean {
    const { mounts } = this.context.copy.snapshot;
    this.context.spend(path.length * mounts.length);
    return ancestorsOf(path)
      .slice(-MAX_SEARCHED_PARTS)
      .some((top) => {
        const sought = top === '/' ? path : path.slice(top.length);
        const wayUp = (start: string): string[] =>
          [...ancestorsOf(start), start].filter((dir) => dir.length > top.length);
        return mounts.some(
          (mount) =>
            mount.path !== top &&
            isWithin(top, mount.path) &&
            wayUp(mount.path).every((dir) => this.#missing.has(dir + sought)),
        );
      });
  }

  #cannotCheck(path: string): void {
    this.context.findings.add('other-system', { kind: 'cannot-check', subject: path });
  }
}
