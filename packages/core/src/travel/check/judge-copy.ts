import type { SideEffect } from '@intertie/protocol';
import type { HomeReason } from '../reasons/home-reason.ts';
import type { PathRules } from '../rules/path-rules.ts';
import { slurmUseOf } from '../submission/slurm-use.ts';
import { Accesses } from './accesses.ts';
import { Changes } from './changes.ts';
import { Comparison, lookAtHome } from './comparison.ts';
import type { Context } from './context.ts';
import { Findings } from './findings.ts';
import type { FinishedCopy } from './finished-copy.ts';
import { HARMLESS_SOCKET } from './harmless.ts';
import type { HomeFiles } from './home-files.ts';
import { Places } from './places.ts';
import { Preconditions } from './preconditions.ts';
import type { AcceptedCopy, CopyVerdict } from './verdict.ts';
import { Writes } from './writes.ts';

/** This is several times what the longest trace of ordinary paths needs. */
const MAX_CHARACTERS = 1e9;

class TooMuchWork extends Error {}

/** Decides whether a copy's result is one that home could have given, and what delivering it must change. */
export function judgeCopy(copy: FinishedCopy, rules: PathRules, home: HomeFiles): CopyVerdict {
  const findings = new Findings();
  let characters = 0;
  const context: Context = {
    copy,
    rules,
    home,
    findings,
    places: new Places(copy, rules, (path) => lookAtHome(home, path, true).path),
    preconditions: new Preconditions(),
    spend(more): void {
      characters += more;
      if (characters > MAX_CHARACTERS) throw new TooMuchWork();
    },
  };
  try {
    const accepted = check(context);
    return findings.dropped ?? { kind: 'accepted', copy: accepted, lessons: findings.lessons };
  } catch (error) {
    if (!(error instanceof TooMuchWork)) throw error;
    return {
      kind: 'dropped',
      reason: { kind: 'too-many-files' },
      mayRetry: false,
      lessons: findings.lessons,
    };
  }
}

function check(context: Context): AcceptedCopy {
  const { copy, findings, preconditions } = context;
  const { trace, exitCode, isOnHomeCpu } = copy;
  const slurmUse = slurmUseOf(trace.accesses);
  // The stand-in for srun also gives up when its task fails, which a miss may have caused.
  if (slurmUse) findings.add(slurmUse.kind === 'srun-differs' ? 'side-effect' : 'scheduler', slurmUse);
  for (const effect of trace.sideEffects) {
    const reason = reasonOf(effect);
    if (reason) findings.add('side-effect', reason);
  }
  const comparison = new Comparison(context);
  const writes = new Writes(context, comparison);
  const accesses = new Accesses(context, comparison, writes);
  accesses.check();
  const { changes, logs } = new Changes(context, comparison, writes, accesses).collect();
  writes.demandRightsKept(changes);

  if (findings.compiles && !isOnHomeCpu) findings.add('compiled', { kind: 'compiled-elsewhere' });
  if (trace.incomplete) findings.add('failed', { kind: 'incomplete' });
  const fault = trace.sideEffects.find(({ kind }) => kind === 'fault');
  if (fault) findings.add('failed', { kind: 'copy-fault', subject: fault.subject });
  if (exitCode !== 0) findings.add('failed', { kind: 'copy-failed', subject: `${exitCode}` });
  if (trace.endedUs < trace.startedUs) findings.add('failed', { kind: 'incomplete' });
  return {
    changes,
    logs,
    preconditions: preconditions.list(),
    startedUs: trace.startedUs,
    endedUs: trace.endedUs,
  };
}

function reasonOf({ kind, subject }: SideEffect): HomeReason | undefined {
  if (kind === 'fault') return undefined;
  if (kind === 'network') return { kind: 'network', subject };
  if (kind !== 'socket') return { kind: 'untraceable', subject };
  return HARMLESS_SOCKET.test(subject) ? undefined : { kind: 'socket', subject };
}
