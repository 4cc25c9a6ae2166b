/** Quotes each word for a POSIX shell. Nothing is special inside single quotes, so any text is safe. */
export function quoted(...words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
}
