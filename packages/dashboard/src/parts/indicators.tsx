import type { JobInfo, PeerInfo, TaskState } from '@intertie/api';
import type { VNode } from 'preact';
import { percent, whole } from '../format.ts';
import { statusOf } from '../peer-status.ts';
import type { Tone } from '../tone.ts';

const STATE_TONES: Record<TaskState, Tone> = {
  succeeded: 'good',
  failed: 'bad',
  lost: 'bad',
  cancelled: 'warn',
  running: 'busy',
  waiting: 'idle',
};

export function Badge({ tone, label }: { tone: Tone; label: string }): VNode {
  return <span class={`badge ${tone}`}>{label}</span>;
}

export function StateBadge({ state }: { state: TaskState }): VNode {
  return <Badge tone={STATE_TONES[state]} label={state} />;
}

export function PeerBadges({ peer }: { peer: PeerInfo }): VNode {
  return (
    <>
      <Badge {...statusOf(peer)} /> {peer.outOfDate && <Badge tone="warn" label="out of date" />}
    </>
  );
}

/** How many of a job's tasks are in each state. States with none are left out. */
export function stateCounts({ counts }: JobInfo): Required<LegendEntry>[] {
  return (Object.entries(STATE_TONES) as [TaskState, Tone][])
    .map(([label, colour]) => ({ label, colour, value: counts[label] }))
    .filter(({ value }) => value > 0);
}

export function ProgressBar({ job }: { job: JobInfo }): VNode {
  const parts = stateCounts(job);
  const text = parts.map(({ label, value }) => `${whole(value)} ${label}`).join(', ');
  return (
    <span class="progress" role="img" aria-label={text} title={text}>
      {parts.map(({ label, colour, value }) => (
        <span key={label} class={colour} style={{ flexGrow: value }} />
      ))}
    </span>
  );
}

export function Meter({ share, tone }: { share: number; tone: Tone }): VNode {
  return (
    <span class={`meter ${tone}`}>
      <span class="track">
        <span style={{ width: percent(share) }} />
      </span>
      {percent(share)}
    </span>
  );
}

/** `colour` is one of the classes in theme.css that set a colour. */
type LegendEntry = { colour: string; label: string; value?: number };

export function Legend({ entries }: { entries: LegendEntry[] }): VNode {
  return (
    <ul class="legend">
      {entries.map(({ colour, label, value }) => (
        <li key={label} class={colour}>
          {label} {value !== undefined && <strong>{whole(value)}</strong>}
        </li>
      ))}
    </ul>
  );
}
