import { atLine } from '../sbatch/script-error.ts';
import { pluralize } from '../terminal/print.ts';
import type { Verdict } from './check.ts';

const NOT_ASKED = 'but no gateway was named to ask whether a site fits it.';

export function reportLines(path: string, verdict: Verdict): string[] {
  const { travels, findings, linesToAdd, askedGateway } = verdict;
  const lines = findings.map(({ kind, line, text }) =>
    atLine(path, line, kind === 'remark' ? `Note: ${text}` : text),
  );
  const problems = findings.filter(({ kind }) => kind === 'problem');
  const left = problems.filter(({ add }) => !add).length;
  if (linesToAdd.length > 0)
    lines.push('', `Add these lines above the first command of ${path}:`, '', ...linesToAdd);
  if (findings.some(({ add }) => add?.option === '--out'))
    lines.push('', 'Only what an --out matches comes back. Add one for any other result.');
  if (left > 0)
    lines.push('', `${pluralize(left, 'problem')} cannot be mended by adding a line. Mend and check again.`);
  const fit = askedGateway ? 'and a site fits it.' : NOT_ASKED;
  if (travels) lines.push(`Nothing was found that would not travel, ${fit}`);
  return lines;
}

export function modularCheckLines({ findings, askedGateway }: Verdict): string[] {
  if (findings.length > 0) return findings.map(({ text }) => text);
  const fit = askedGateway ? 'and the gateway would accept it.' : NOT_ASKED;
  return [`The job file is valid and its inputs are there, ${fit}`];
}
