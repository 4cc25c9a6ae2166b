import { InvalidArgumentError } from 'commander';
import type { Directive } from './getopt.ts';
import { LineError, type Notify } from './script-error.ts';

const SAME_SETTING: Record<string, string> = { 'tasks-per-node': 'ntasks-per-node', 'no-requeue': 'requeue' };

/** A script's directives, as options of sbatch. If an option is repeated, the last one counts. */
export class Directives {
  readonly #byName = new Map<string, Directive>();

  constructor(given: Directive[], notify: Notify) {
    for (const directive of given)
      this.#byName.set(SAME_SETTING[directive.option.name] ?? directive.option.name, directive);

    const siteOnly: string[] = [];
    for (const { option, value, line } of this.#byName.values()) {
      const { name, treatment } = option;
      if (treatment.kind === 'site-only') siteOnly.push(`--${name}`);
      if (treatment.kind === 'refused' && !treatment.unless?.test(value))
        throw new LineError(
          line,
          `--${name} is not supported, and would change the result. ${treatment.cure}`,
        );
    }
    if (siteOnly.length > 0)
      notify(undefined, `Ignored, as making sense at only one site: ${siteOnly.join(', ')}.`);
  }

  get(name: string): Directive | undefined {
    return this.#byName.get(name);
  }

  /** Parses a directive's value with a commander-style parser. An error gets the directive's line number. */
  read<Value>(name: string, parse: (text: string, line: number) => Value): Value | undefined {
    const directive = this.get(name);
    if (!directive) return undefined;
    const { value, line, written = `--${name}=${value}` } = directive;
    try {
      return parse(value, line);
    } catch (error) {
      if (!(error instanceof InvalidArgumentError)) throw error;
      const hint = value.includes('$') ? ' Variables are not expanded in a directive.' : '';
      throw new LineError(line, `${written} cannot be used. ${error.message}${hint}`);
    }
  }
}
