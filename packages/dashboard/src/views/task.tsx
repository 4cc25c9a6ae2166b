import type { AttemptInfo, Explanation } from '@intertie/api';
import type { VNode } from 'preact';
import { duration, elapsed, moment } from '../format.ts';
import { gateway } from '../gateway.ts';
import { Badge, StateBadge } from '../parts/indicators.tsx';
import { Card, Facts, Heading, Tile } from '../parts/layout.tsx';
import { Loaded, Message, Notice } from '../parts/states.tsx';
import { usePolling } from '../polling.ts';
import { href } from '../route.ts';
import { Decision } from './decision.tsx';
import { LogCard } from './log.tsx';
import { Waits } from './wait.tsx';

function Attempt({ attempt, number }: { attempt: AttemptInfo; number: number }): VNode {
  const { site, phase, cause, exitCode, detail, startedAt, endedAt, decision } = attempt;
  const tone = cause === null ? 'busy' : cause === 'completed' ? 'good' : 'bad';
  return (
    <Card title={`Attempt ${number}`} aside={<Badge tone={tone} label={cause ?? phase} />}>
      <p>
        Placed at <strong>{site}</strong>, because {decision.reason}.
      </p>
      <Facts
        facts={{
          Placed: moment(decision.at),
          'Started after': startedAt && elapsed(decision.at, startedAt),
          Ended: endedAt && moment(endedAt),
          'Exit code': exitCode?.toString(),
          Detail: detail,
        }}
      />
      <Decision {...decision} />
    </Card>
  );
}

function TaskDetails({ id, task }: { id: string; task: Explanation }): VNode {
  const { job, module, index, state, site, attempts, runtimeMs, cause, detail, advice, placements } = task;
  // A task that has not started shows its wait instead, since the forecast at its placement may be long out of date.
  const started = placements.filter(({ phase }) => phase === 'running' || phase === 'ended');
  const forecast = placements.findLast((attempt) => attempt.site === site)?.decision.candidates[0];
  const breadcrumbs = [
    { label: 'Jobs', href: href(['jobs']) },
    { label: `Job ${job}`, href: href(['jobs', job]) },
    ...(module ? [{ label: `Module ${module}`, href: href(['jobs', id]) }] : []),
  ];
  return (
    <>
      <Heading title={`Task ${index}`} breadcrumbs={breadcrumbs}>
        <StateBadge state={state} />
      </Heading>
      <Waits waits={task.wait ? [task.wait] : []} />
      {attempts > 0 && (
        <dl class="tiles">
          <Tile label="Site" value={site ?? '–'} />
          <Tile
            label="Runtime"
            value={runtimeMs === null ? '–' : duration(runtimeMs)}
            note={forecast && `predicted ${duration(forecast.runtimeMs)}`}
          />
          <Tile label="Attempts" value={String(attempts)} />
          <Tile label="Exit code" value={String(task.exitCode ?? '–')} />
        </dl>
      )}
      {cause && advice && state !== 'succeeded' && (
        <Notice tone="warn">
          <strong>{detail ? `${cause} (${detail})` : cause}. </strong>
          <Message text={advice} />
        </Notice>
      )}
      {attempts > 0 && (
        <LogCard key={`${id} ${index}`} id={id} index={index} hasFailed={state === 'failed'} />
      )}
      {started.map((attempt, at) => (
        <Attempt key={at} attempt={attempt} number={at + 1} />
      ))}
    </>
  );
}

export function TaskView({ id, index }: { id: string; index: string }): VNode {
  const task = usePolling(() => gateway.explain(id, index), [id, index]);
  return <Loaded polled={task}>{(value) => <TaskDetails id={id} task={value} />}</Loaded>;
}
