import { generateKeyPairSync } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { isCredentialFile } from './credentials.ts';
import { FileIndex } from './file-index.ts';
import { localFile } from './local-entry.ts';

const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const KEY = privateKey.export({ type: 'pkcs8', format: 'pem' });
const ENCRYPTED = privateKey.export({ type: 'sec1', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'x' });

function isCredential(name, content) {
  const dir = mkdtempSync(join(tmpdir(), 'credentials-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const path = join(dir, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return isCredentialFile(localFile(name, path, statSync(path, { bigint: true })), new FileIndex(dir));
}

test.each([
  ['.ssh/config', 'Host x'],
  ['.aws/credentials', 'x'],
  ['.config/intertie/login.json', '{}'],
  ['.netrc', 'x'],
  ['app/.env', 'A=1'],
  ['.env.production', 'A=1'],
  ['x509up_u1000', 'x'],
  ['deploy', KEY],
  ['old.txt', ENCRYPTED],
  ['windows.pem', KEY.replaceAll('\n', '\r\n')],
  ['with-certificate.pem', `${rootCertificates[0]}\n${KEY}`],
  ['service-account.json', JSON.stringify({ private_key: KEY })],
  ['.git/config', '[remote "o"]\n\turl = https://ada:hunter2@git.example/x.git'],
  ['.git/config', `[remote "o"]\n\turl = https://ghp_${'a'.repeat(36)}@git.example/x.git`],
  ['.git/modules/lib/config', '[http]\n\textraheader = AUTHORIZATION: basic eDp5'],
  ['.condarc', `channels:\n - https://conda.example/t/ab-${'0'.repeat(32)}/lab`],
  ['env/pip.conf', '[global]\nindex-url = https://ada:x@pypi.example/simple'],
  ['.npmrc', '//npm.example/:_authToken=abc'],
  ['.docker/config.json', '{"auths": {"r.example": {"auth": "eDp5"}}}'],
  ['.git/logs/HEAD', '0 1 Ada\tclone: from https://ada:hunter2@git.example/x.git'],
  ['models/token', `hf_${'a'.repeat(34)}`],
  ['.Renviron', 'GITHUB_PAT=abc'],
])('%s is a credential (%#)', (name, content) => {
  expect(isCredential(name, content)).toBe(true);
});

test.each([
  ['ssl/cacert.pem', rootCertificates.slice(0, 3).join('\n')],
  ['key.pub', publicKey.export({ type: 'spki', format: 'pem' })],
  ['.env/bin/activate', 'export VIRTUAL_ENV=x'],
  ['.env.example', 'TOKEN=yours'],
  ['lib/python3.12/site-packages/tornado/test/test.key', KEY],
  ['lib/python3.12/test/certdata/keycert.pem', KEY],
  ['src/secrets.py', 'token = read()'],
  ['src/parse.py', `START = "-----BEGIN RSA PRIVATE KEY-----"\n${'x = 1\n'.repeat(30)}`],
  ['.git/config', '[remote "o"]\n\turl = git@git.example:x.git\n\turl = ssh://git@git.example:22/x'],
  ['.git/config', '[remote "o"]\n\turl = https://ada@git.example:8443/x.git'],
  ['.condarc', 'channels:\n - conda-forge\nadd_anaconda_token: false'],
  ['.npmrc', '//npm.example/:_authToken=$NPM_TOKEN'],
  ['lexer/token', 'NUMBER'],
  ['.Renviron', 'R_LIBS_USER=~/R'],
])('%s is not (%#)', (name, content) => {
  expect(isCredential(name, content)).toBe(false);
});
