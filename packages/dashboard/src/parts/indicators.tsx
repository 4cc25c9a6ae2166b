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

/** The states that some of a job's tasks are in. */
export function stateCounts({ counts }: JobInfo): { state: TaskState; tone: Tone; tasks: number }[] {
  return (Object.entries(STATE_TONES) as [TaskState, Tone][])
    .map(([state, tone]) => ({ state, tone, tasks: counts[state] }))
    .filter(({ tasks }) => tasks > 0);
}

export function ProgressBar({ job }: { job: JobInfo }): VNode {
  const parts = stateCounts(job);
  const label = parts.map(({ state, tasks }) => `${whole(tasks)} ${state}`).join(', ');
  return (
    <span class="progress" role="img" aria-label={label} title={label}>
      {parts.map(({ state, tone, tasks }) => (
        <span key={state} class={tone} style={{ flexGrow: tasks }} />
      ))}
    </span>
  );
}

export function Meter({ share, tone, label }: { share: number; tone: Tone; label?: string }): VNode {
  return (
    <span class={`meter ${tone}`}>
      <span class="track">
        <span style={{ width: percent(share) }} />
      </span>
      {label ?? percent(share)}
    </span>
  );
}

/** `colour` is a class that sets one. */
export function Legend({ entries }: { entries: { colour: string; label: string; value?: string }[] }): VNode {
  return (
    <ul class="legend">
      {entries.map(({ colour, label, value }) => (
        <li key={label} class={colour}>
          {label} {value && <strong>{value}</strong>}
        </li>
      ))}
    </ul>
  );
}
