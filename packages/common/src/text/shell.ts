/** As words of shell. Inside single quotes nothing is special, so any text stays text. */
export function quoted(...words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
}
