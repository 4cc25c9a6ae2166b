import type { DecisionInfo, WaitInfo } from '@intertie/api';
import { pluralize } from '../terminal/print.ts';

export function ruledOutLines({ ruledOut, unlisted }: Pick<DecisionInfo, 'ruledOut' | 'unlisted'>): string[] {
  return [
    ...ruledOut.map(({ site, reason }) => `${site} ${reason}`),
    ...(unlisted > 0 ? [`and ${pluralize(unlisted, 'more site')}`] : []),
  ];
}

export function waitLines(wait: WaitInfo): string[] {
  return [wait.text, ...ruledOutLines(wait).map((line) => `   ${line}`)];
}
