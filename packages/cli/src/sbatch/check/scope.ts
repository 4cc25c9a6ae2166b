import type { ParameterExpansionPart, Word, WordPart } from 'unbash';

/** Stands for text that is known only once the script runs. No script holds this character. */
export const UNKNOWN = '\0';

export function shown(value: string): string {
  return value.replace(/[\0*]*\0[\0*]*/g, '*');
}

/** A script's variables, as far as reading it tells. A task's index is "{index}". */
export class Scope {
  readonly #values: Map<string, string>;

  constructor(given: Record<string, string>) {
    this.#values = new Map(Object.entries(given));
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  get(name: string): string {
    return this.#values.get(name) ?? UNKNOWN;
  }

  set(name: string, value: string): void {
    this.#values.set(name, value);
  }

  valueOf({ parts, value }: Word): string {
    return parts ? this.#join(parts) : value;
  }

  #join(parts: readonly WordPart[]): string {
    return parts.map((part) => this.#valueOfPart(part)).join('');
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
