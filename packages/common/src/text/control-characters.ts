/** Characters that control a terminal, break a line, or change the direction of text. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Replaces each control character that is not in `kept` by its JSON escape, so JSON text keeps its meaning. */
export function escapeControls(text: string, kept = ''): string {
  return text.replace(CONTROLS, (character) => {
    if (kept.includes(character)) return character;
    if (character < ' ') return JSON.stringify(character).slice(1, -1);
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}
