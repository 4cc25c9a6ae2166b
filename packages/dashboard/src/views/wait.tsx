import type { WaitInfo } from '@intertie/api';
import type { VNode } from 'preact';
import { Card } from '../parts/layout.tsx';
import { href } from '../route.ts';
import { RuledOut } from './decision.tsx';

const AWAITED_NAME = /((?:job|module) [\w-]+)/;

/** The gateway's own sentence, with a link to each job that it names. */
function Wait({ wait }: { wait: WaitInfo }): VNode {
  const parts = wait.text.split(AWAITED_NAME).map((part) => {
    const awaited = wait.awaits.find(({ name }) => name === part);
    return awaited ? (
      <a key={awaited.job} href={href(['jobs', awaited.job])}>
        {part}
      </a>
    ) : (
      part
    );
  });
  return (
    <>
      <p>{parts}</p>
      {wait.ruledOut.length > 0 && <RuledOut ruledOut={wait.ruledOut} unlisted={wait.unlisted} />}
    </>
  );
}

export function Waits({ waits }: { waits: WaitInfo[] }): VNode | null {
  if (waits.length === 0) return null;
  return (
    <Card title="Why it waits">
      {waits.map((wait, at) => (
        <Wait key={at} wait={wait} />
      ))}
    </Card>
  );
}
