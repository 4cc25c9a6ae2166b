import { holdsPrivateKey, holdsSecret } from '../../files/credentials.ts';

/** A key is looked for only in text of a key file's size. */
const KEY_TEXT_CHARS = 2 ** 12;
const KEY_START = /(?=-----BEGIN )|(?=PuTTY-User-Key)|(?=AGE-SECRET-KEY)/;

const SECRETS_IN_COMMANDS = [
  // An option with its value in the next word, where that is no variable, path or further option.
  /--[\w-]{0,40}(token|password|passwd|secret|(api|access)[_-]?key) +["']?[^\s"'$`/~{\\-]/i,
  // AWS, and several providers of language models, mark their keys with a prefix.
  /\b(AKIA[A-Z0-9]{16}|sk-[\w-]{32})/,
];

/** Whether a script, its arguments or a variable's value has a password, a token or a key in it. */
export function mentionsSecret(text: string): boolean {
  const isKey = (part: string): boolean =>
    holdsPrivateKey(Buffer.from(part.slice(0, KEY_TEXT_CHARS).padEnd(KEY_TEXT_CHARS)));
  return (
    holdsSecret(text) ||
    SECRETS_IN_COMMANDS.some((secret) => secret.test(text)) ||
    text.split(KEY_START).some(isKey)
  );
}
