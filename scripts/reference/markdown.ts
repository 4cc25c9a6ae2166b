const GENERATED = '<!-- Written by `npm run generate`. Change the code, and not this page. -->';

/** Plain text that Markdown must show as it is. Spans in backticks are left alone. */
export function escaped(text: string): string {
  return text.replace(/`[^`]*`|[*<]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

export function page(...blocks: string[]): string {
  return `${[GENERATED, ...blocks].filter(Boolean).join('\n\n')}\n`;
}
