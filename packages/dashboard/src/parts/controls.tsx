import type { VNode } from 'preact';
import { href, hrefWith } from '../route.ts';

interface ChoiceProps {
  label: string;
  /** The setting's name in the address. */
  name: string;
  /** Maps each option's value to its label. */
  options: Record<string, string>;
  current: string;
}

/** The options are links, so that each has its own URL. */
export function Choice({ label, name, options, current }: ChoiceProps): VNode {
  return (
    <nav class="choice" aria-label={label}>
      {Object.entries(options).map(([value, text]) => (
        <a key={value} href={hrefWith({ [name]: value, from: undefined })} aria-current={value === current}>
          {text}
        </a>
      ))}
    </nav>
  );
}

/** `starts` maps each link to its first row, as in `{ First: 0 }`. A null link is only disabled, to keep the focus. */
export function Pager({ note, starts }: { note?: string; starts: Record<string, number | null> }): VNode {
  return (
    <nav class="pager" aria-label="Pages">
      <span>{note}</span>
      {Object.entries(starts).map(([label, from]) => (
        <a
          key={label}
          class="button"
          href={hrefWith(from === null ? {} : { from })}
          aria-disabled={from === null}
        >
          {label}
        </a>
      ))}
    </nav>
  );
}

/** Opens the view that has the typed number after `path`. */
export function GoTo({ label, path }: { label: string; path: string[] }): VNode {
  function go(event: KeyboardEvent): void {
    const input = event.target as HTMLInputElement;
    if (event.key === 'Enter' && input.reportValidity() && input.value)
      location.hash = href([...path, input.valueAsNumber]);
  }
  return <input type="number" min={0} aria-label={label} placeholder={label} onKeyDown={go} />;
}
