/** What steers a terminal, breaks a line or reorders one. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Writes each such character as its JSON escape, but for those in `kept`. JSON text keeps its meaning. */
export function escapeControls(text: string, kept = ''): string {
  return text.replace(CONTROLS, (character) => {
    if (kept.includes(character)) return character;
    if (character < ' ') return JSON.stringify(character).slice(1, -1);
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}
