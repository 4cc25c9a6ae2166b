import { isNewer, type PeerMessage, type SiteId, type Version } from '@intertie/protocol';
import type { GuestTable } from '../attempts/guest-table.ts';
import type { Context, Stored } from '../context/context.ts';
import type { Members } from '../membership/members.ts';

export interface HeardRecord {
  latest: Version;
  /** The last version of the epoch before. Gossip can bring a rolled-back site's new epoch before its link is up. */
  previous?: Version;
}

export type HeardTables = { heard: HeardRecord };

/** Echoes to each member the latest version heard from it, so that it can tell if it has been rolled back. */
export class HeardVersions {
  readonly #heard: Map<string, HeardRecord>;
  readonly #unsaved = new Map<SiteId, HeardRecord>();

  constructor(
    private readonly context: Context<HeardTables>,
    private readonly guests: GuestTable,
    members: Members,
    stored: Stored<HeardTables>,
  ) {
    this.#heard = stored.heard;
    for (const site of this.#heard.keys()) {
      if (members.get(site as SiteId)) continue;
      this.#heard.delete(site);
      context.delete('heard', site);
    }
  }

  note(from: SiteId, message: PeerMessage): void {
    const version = versionOf(message);
    const known = this.#heard.get(from);
    if (version?.proof === undefined || !isNewer(version, known?.latest)) return;
    const isNewEpoch = version.epoch !== known?.latest.epoch;
    const record = { latest: version, previous: isNewEpoch ? known?.latest : known?.previous };
    this.#heard.set(from, record);
    if (isNewEpoch || version.proof !== known?.latest.proof) this.#unsaved.set(from, record);
    if (isNewEpoch) this.context.put('heard', from, record);
  }

  /** Only a new epoch is worth a write of its own. Other versions are saved with a batch that writes anyway. */
  flush(): void {
    if (this.#unsaved.size === 0 || !this.context.hasWrites()) return;
    for (const [site, record] of this.#unsaved) this.context.put('heard', site, record);
    this.#unsaved.clear();
  }

  /** Sends nothing to a gateway whose versions have no proofs, since it would not understand the message. */
  greet(to: SiteId): void {
    const { latest, previous } = this.#heard.get(to) ?? {};
    const { epoch: markEpoch, serial: markSerial } = this.guests.ofOrigin(to).mark;
    const send = (message: PeerMessage): void => this.context.emit({ kind: 'send', to, message });
    if (previous) send({ kind: 'heard', latest: previous, markEpoch: 0, markSerial: 0 });
    if (latest) send({ kind: 'heard', latest, markEpoch, markSerial });
  }

  /** Echoes again to a member that has sent an outdated advert or offer, at most once in a lease. */
  resend(to: SiteId): void {
    const timer = `heard/${to}`;
    if (!this.#heard.has(to) || this.context.timers.has(timer)) return;
    this.context.after(timer, this.context.settings.leaseMs, () => undefined);
    this.greet(to);
  }
}

function versionOf(message: PeerMessage): Version | undefined {
  if ('load' in message) return message.load.version;
  return 'version' in message ? message.version : undefined;
}
