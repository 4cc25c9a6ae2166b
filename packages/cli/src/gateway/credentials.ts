import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { decodeText, UserError } from '@intertie/common';

export function isToken(text: string): boolean {
  return /^[!-~]+$/.test(text);
}

/** A token is never an argument, which other users could see and which would stay in the shell's history. */
export async function readToken(): Promise<string> {
  const text = process.stdin.isTTY ? await promptHidden('Token: ') : decodeText(await buffer(process.stdin));
  return text.trim();
}

export function readCaCertificate(path: string): string {
  const pem = decodeText(readFileSync(path));
  if (pem.includes('-----BEGIN CERTIFICATE-----')) return pem;
  throw new UserError(
    `${path} holds no certificate in PEM form. Ask the site's administrator for that of its CA.`,
  );
}

function promptHidden(prompt: string): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output: nowhere, terminal: true });
  process.stderr.write(prompt);
  return new Promise((resolve) => {
    lines.once('line', (line) => {
      resolve(line);
      lines.close();
    });
    lines.once('SIGINT', () => process.kill(process.pid, 'SIGINT'));
    lines.once('close', () => {
      process.stderr.write('\n');
      resolve('');
    });
  });
}
