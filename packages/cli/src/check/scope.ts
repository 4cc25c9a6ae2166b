import { sumBy } from 'es-toolkit';
import type { ParameterExpansionPart, Word, WordPart } from 'unbash';

/** Stands for text that is known only once the script runs. No script holds this character. */
export const UNKNOWN = '\0';

/** This is Linux's longest path. A longer value becomes UNKNOWN, since each `A=$A$A` would double its size. */
const MAX_VALUE_CHARS = 4_096;

function bounded(value: string): string {
  return value.length > MAX_VALUE_CHARS ? UNKNOWN : value;
}

export function asGlob(value: string): string {
  return value.includes(UNKNOWN)
    ? value.replace(/[\0*]+/g, (run) => (run.includes(UNKNOWN) ? '*' : run))
    : value;
}

/** A script's variables, as far as they are known without running it. A task's index has the value "{index}". */
export class Scope {
  readonly #values: Map<string, string>;

  constructor(given: Record<string, string>) {
    this.#values = new Map(Object.entries(given));
  }

  copy(): Scope {
    return new Scope(Object.fromEntries(this.#values));
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  get(name: string): string {
    return this.#values.get(name) ?? UNKNOWN;
  }

  set(name: string, value: string): void {
    this.#values.set(name, bounded(value));
  }

  valueOf({ parts, value }: Word): string {
    return parts ? this.#join(parts) : bounded(value);
  }

  #join(parts: readonly WordPart[]): string {
    const values = parts.map((part) => this.#valueOfPart(part));
    return sumBy(values, ({ length }) => length) > MAX_VALUE_CHARS ? UNKNOWN : values.join('');
  }

  #valueOfPart(part: WordPart): string {
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
      case 'Glob':
        return part.value;
      case 'DoubleQuoted':
        return this.#join(part.parts);
      case 'SimpleExpansion':
        return this.get(part.text.slice(1));
      case 'ParameterExpansion':
        return this.#expand(part);
      case 'CommandExpansion':
        return /^(\$\(|`)pwd[)`]$/.test(part.text) ? this.get('PWD') : UNKNOWN;
      default:
        return UNKNOWN;
    }
  }

  #expand({ parameter, prefix, index, operation }: ParameterExpansionPart): string {
    if (prefix || index) return UNKNOWN;
    if (!operation) return this.get(parameter);
    if (operation.type !== 'Default' || operation.operator.endsWith('+')) return UNKNOWN;
    if (this.has(parameter) || operation.operator.endsWith('?')) return this.get(parameter);
    const fallback = this.valueOf(operation.operand);
    if (operation.operator.endsWith('=')) this.set(parameter, fallback);
    return fallback;
  }
}
