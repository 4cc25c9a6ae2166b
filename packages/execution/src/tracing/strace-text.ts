// The syntax of strace's log. It is ASCII, since strace escapes every other byte as C does.
import { isUtf8 } from 'node:buffer';

/** The log cannot be understood, so nobody can say what the task touched. */
export class TraceError extends Error {}

export interface Call {
  name: string;
  args: string[];
  /** Such as "0", "-1" or "3</etc/passwd>". It is "?" if the process died before the call returned. */
  result: string;
  /** Such as "ENOENT". Absent unless the call failed. */
  error?: string;
}

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
/** Strings and descriptors' paths are single tokens, because they may hold commas and brackets. */
const TOKEN = new RegExp(String.raw`${STRING}|(?<=[\dD])<[^<>]+>|[,()[\]{}]`, 'g');
/** For a thread that dies in a call, strace may print an error with a number that no error has. */
const RESULT = /^ += (?:(?:-1|\?) (E[A-Z\d_]+)\b.*|(\d.*)|\?(?: <unavailable>)?|-1 \(errno \d{5,}\))$/;
const ESCAPES: Record<string, string> = { t: '\t', n: '\n', v: '\v', f: '\f', r: '\r', '"': '"', '\\': '\\' };

/** Reads text such as `mkdir("out", 0777) = -1 EEXIST (File exists)`. */
export function parseCall(text: string): Call {
  const name = /^\w+(?=\()/.exec(text)?.[0] ?? notUnderstood(text);
  const args: string[] = [];
  let [depth, from] = [1, name.length + 1];
  TOKEN.lastIndex = from;
  while (depth > 0) {
    const { 0: token, index } = TOKEN.exec(text) ?? notUnderstood(text);
    if ('([{'.includes(token)) depth++;
    else if (')]}'.includes(token)) depth--;
    if (depth > 0 && (depth > 1 || token !== ',')) continue;
    args.push(text.slice(from, index).trim());
    from = index + 1;
  }
  const [, error, value] = RESULT.exec(text.slice(from)) ?? notUnderstood(text);
  return { name, args, result: value ?? (error ? '-1' : '?'), error };
}

/** The value of a whole quoted string. strace puts "..." after one that it has cut short. */
export function stringOf(arg: string): string {
  return arg.startsWith('"') && arg.endsWith('"') ? unescaped(arg.slice(1, -1)) : notUnderstood(arg);
}

/** The path in text such as `3</etc/passwd>`. Undefined for a pipe or a socket. A removed file's ends in " (deleted)". */
export function descriptorPathOf(arg: string): string | undefined {
  // Newer versions also take that remark from a name that really ends in it.
  const [, name, remark] = /^\w+<(\/[^>]*)>(\(deleted\))?$/.exec(arg) ?? [];
  const path = remark ? `${name} ${remark}` : name;
  return path === undefined ? undefined : unescaped(path);
}

/** A path as strace prints it between quotes. */
export function escaped(path: string): string {
  return Buffer.from(path)
    .toString('latin1')
    .replace(/[^ -~]|["\\]/g, (char, at: number, all: string) => {
      const letter = Object.keys(ESCAPES).find((key) => ESCAPES[key] === char);
      const digits = /[0-7]/.test(all.charAt(at + 1)) ? 3 : 1;
      return `\\${letter ?? char.charCodeAt(0).toString(8).padStart(digits, '0')}`;
    });
}

export function notUnderstood(text: string): never {
  throw new TraceError(`strace's log has text that is not understood: ${text.slice(0, 200)}`);
}

/** The result is a new string. A slice would keep a whole chunk of the log in memory. */
function unescaped(text: string): string {
  const plain = text.replace(/\\([0-3][0-7]{2}|[0-7]{1,2}|.)/g, (_, code: string) =>
    /\d/.test(code) ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? notUnderstood(text)),
  );
  const bytes = Buffer.from(plain, 'latin1');
  if (!isUtf8(bytes))
    throw new TraceError(`a trace cannot hold a name that is not UTF-8: ${text.slice(0, 200)}`);
  return bytes.toString();
}
