import { asHeaderWord } from '../sbatch/header.ts';

export interface Finding {
  /** A problem makes the job fail at another site. A remark may be harmless. */
  kind: 'problem' | 'remark';
  line: number | undefined;
  text: string;
  /** The option that fixes the problem, if there is one. */
  add?: { option: '--needs' | '--env' | '--in' | '--out' | '--carry' | '--conda' | '--venv'; value: string };
}

export type Findings = Iterable<Finding>;

export function problem(line: number | undefined, text: string, add?: Finding['add']): Finding {
  return { kind: 'problem', line, text, add };
}

export function remark(line: number | undefined, text: string): Finding {
  return { kind: 'remark', line, text };
}

export function linesToAddFor(findings: Finding[]): string[] {
  const additions = findings.flatMap(({ add }) => add ?? []);
  return [...new Set(additions.map(({ option, value }) => `#INTERTIE ${option} ${asHeaderWord(value)}`))];
}
