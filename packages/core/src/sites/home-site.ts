import { advertisedFeatures, type FailureRates, LIMITS, type Load, type Profile } from '@intertie/protocol';
import type { Capacity, Machines } from '../backend/backend.ts';
import type { Context } from '../context/context.ts';
import { AMPLE_DISK, type DiskStatus } from '../local-scheduling/disk-space.ts';
import { aged, cappedAt } from '../resources/free-gaps.ts';
import { totalCpus } from '../resources/match.ts';
import { withBareNames } from '../resources/tags.ts';
import type { Sharing } from '../sharing/sharing.ts';

const UNBOUNDED = Number.MAX_SAFE_INTEGER;

/** This site, as its back end last described it. */
export class HomeSite {
  /** Rises whenever the disk's level changes. */
  revision = 0;
  #disk = AMPLE_DISK;
  #capacity: Capacity;
  #heardAtMs: number;
  #profile: Profile | undefined;
  #guestProfile: Profile | undefined;

  constructor(
    private readonly context: Context,
    private readonly sharing: Sharing,
    private readonly guests: { readonly cpus: number },
    capacity: Capacity,
  ) {
    this.#capacity = capacity;
    this.#heardAtMs = context.nowMs;
  }

  get capacity(): Capacity {
    return this.#capacity;
  }

  get disk(): DiskStatus {
    return this.#disk;
  }

  /** The time since the back end's last update. */
  get ageMs(): number {
    return this.context.nowMs - this.#heardAtMs;
  }

  get waitMs(): number {
    return Math.max(0, Math.round(this.#capacity.waitMs - this.ageMs));
  }

  /** How long ago the reported wait ran out with no update. A wait that has overrun may last as long again. */
  get overdueMs(): number {
    return Math.max(0, this.ageMs - this.#capacity.waitMs);
  }

  get profile(): Profile {
    this.#profile = this.#profileOf(this.#capacity, this.context.settings.tags, this.#profile);
    return this.#profile;
  }

  /** The rates that the administrator has declared. */
  get failureRates(): FailureRates {
    const nodeCpus = Math.max(1, ...this.#capacity.nodeClasses.map(({ cpus }) => cpus));
    return { nodePerHour: 0, software: 0, linkPerHour: 0, nodeCpus, ...this.context.settings.failureRates };
  }

  /** The advertised profile, which describes only the machines and the tags that every guest may use. */
  get guestProfile(): Profile {
    const tags = withBareNames(this.sharing.openTags).slice(0, LIMITS.tags);
    this.#guestProfile = this.#profileOf(this.#forGuests, tags, this.#guestProfile);
    return this.#guestProfile;
  }

  /** How many CPUs all guests together may hold. Undefined if the rules set no bound. */
  get maxGuestCpus(): number | undefined {
    const { keptCpus, overall } = this.sharing.rules.guests;
    if (keptCpus === 0) return overall.cpus;
    const all = totalCpus(this.#capacity);
    return Math.min(overall.cpus ?? all, Math.max(0, all - keptCpus));
  }

  /** Returns whether the change is worth an advert. It is not if the site was full and still is. */
  update(capacity: Capacity): boolean {
    const [before, hadRoom] = [this.#forGuests, this.#hasRoomForGuests];
    this.#capacity = capacity;
    this.#heardAtMs = this.context.nowMs;
    return hadRoom || this.#hasRoomForGuests || before.nodeClasses !== this.#forGuests.nodeClasses;
  }

  /** Returns whether the level has changed. */
  updateDisk(status: DiskStatus): boolean {
    const hasChanged = status.level !== this.#disk.level;
    this.#disk = status;
    if (hasChanged) this.revision++;
    return hasChanged;
  }

  load(): Load {
    const ageMs = Math.ceil(this.ageMs);
    const gaps = this.#forGuests.gaps.map((gap) => aged(gap, ageMs));
    const maxCpus = this.sharing.drain || this.disk.level !== 'ok' ? 0 : this.maxGuestCpus;
    const spare = maxCpus === undefined ? undefined : maxCpus - this.guests.cpus;
    return {
      version: this.context.epochs.nextVersion(),
      gaps: spare === undefined ? gaps : cappedAt(gaps, spare),
      waitMs: this.waitMs,
      queueOpen: this.#capacity.queueOpen && (spare === undefined || spare > 0),
      busyCpus: this.#forGuests.busyCpus,
    };
  }

  get #forGuests(): Machines {
    return this.#capacity.forGuests ?? this.#capacity;
  }

  get #hasRoomForGuests(): boolean {
    return this.#capacity.queueOpen || this.#forGuests.gaps.length > 0;
  }

  /** Returns the same object while nothing in it changes, since cached shortlists are checked by its identity. */
  #profileOf(
    { nodeClasses, spansNodes, lacksTracer = this.context.settings.lacksTracer }: Machines,
    tags: readonly string[],
    known: Profile | undefined,
  ): Profile {
    const { takesGuests, rules } = this.sharing;
    const { each, overall } = rules.guests;
    const maxInputBytes = Math.min(each.spoolBytes ?? UNBOUNDED, overall.spoolBytes ?? UNBOUNDED);
    const isSandboxed = !this.context.settings.isUnconfined;
    const traces = isSandboxed && !lacksTracer && rules.guests.acceptsCopies;
    const isSame =
      known?.nodeClasses === nodeClasses &&
      known.tags.length === tags.length &&
      known.tags.every((tag, at) => tag === tags[at]) &&
      known.takesGuests === takesGuests &&
      known.features?.includes('tracing') === traces &&
      known.maxInputBytes === maxInputBytes;
    if (isSame) return known;
    const features = advertisedFeatures({ isSandboxed, traces });
    return { nodeClasses, tags: [...tags], takesGuests, maxInputBytes, spansNodes, features };
  }
}
