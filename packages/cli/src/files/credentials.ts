// Decides which of a user's files are credentials, which never leave by accident. docs/users/files.md lists the rules.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { SITE_FILES } from '@intertie/common';
import { attempt } from 'es-toolkit';
import type { FileIndex } from './file-index.ts';
import type { DiskFile } from './local-entry.ts';

/** The patterns are regular expressions in which a dot is only a dot. */
const anyOf = (...patterns: string[]): string => `(${patterns.join('|').replaceAll('.', '\\.')})`;
const endsWith = (...patterns: string[]): RegExp => new RegExp(`/${anyOf(...patterns)}$`);

/** What a package manager installed is public, and often includes keys for the package's own tests. */
const INSTALLED_PACKAGE = new RegExp(
  `/${anyOf('(site|dist)-packages', 'node_modules', 'lib/python[^/]+/test', 'R/(site-)?library', 'pkg/mod', '.cargo/registry')}/`,
);

const DIRECTORY = new RegExp(
  `/${anyOf(
    ...['.ssh', '.aws', '.azure', '.gnupg', '.kube', '.globus', '.oci', '.password-store', '.mozilla'],
    ...['.config/(gcloud|gh|rclone|intertie|openstack)', '.local/share/keyrings'],
  )}(/|$)`,
);

const FILE = endsWith(
  ...[
    '[._]netrc',
    '.git-credentials',
    '.pgpass',
    '.pypirc',
    '.s3cfg',
    '.boto',
    '.vault-token',
    '.Xauthority',
  ],
  ...['.env', '.env.(?!example$|sample$|template$|dist$)[^/]+', '.(bash|zsh)_history'],
  ...[
    'id_(rsa|dsa|ecdsa|ed25519)(_sk)?',
    '[^/]+.(keytab|p12|pfx)',
    'krb5cc_[^/]+',
    'x509up_u\\d+',
    'munge.key',
  ],
  ...[
    'huggingface/token',
    'stored_tokens',
    'kaggle.json',
    '.cdsapirc',
    '.irodsA',
    '.cargo/credentials(.toml)?',
  ],
  ...['gateway.key', SITE_FILES.token, SITE_FILES.metricsToken],
);

/** These are harmless, and often needed, unless they hold a password or a token. */
const SETTINGS_FILE = endsWith(
  ...[
    '.git/(modules/[^\\0]+/)?config',
    '.git/(FETCH_HEAD|logs/[^\\0]+)',
    '.gitconfig',
    '.gitmodules',
    '.hg/hgrc',
    '.dvc/config(.local)?',
  ],
  ...[
    '.?(conda|mamba)rc',
    'conda-meta/(history|state)',
    'etc/conda/((de)?activate|env_vars).d/[^/]+',
    'pip.(conf|ini)',
    'uv.toml',
    '.npmrc',
    '.yarnrc(.yml)?',
  ],
  ...[
    '.docker/config.json',
    'containers/auth.json',
    '.(apptainer|singularity)/(remote.yaml|docker-config.json)',
  ],
  ...[
    'token',
    '.Renviron',
    '.Rprofile',
    '.envrc',
    '.my.cnf',
    '.wgetrc',
    '.curlrc',
    '.(bash|zsh|t?csh)rc',
    '.(bash_|z)?profile',
  ],
);
const MAX_SETTINGS_BYTES = 2 ** 20;

const SECRETS_IN_SETTINGS = [
  // A URL with a password, with a token for a user name, or with a token in the path of a conda channel.
  /:\/\/[^\s/:@]*:[^\s/@$][^\s/@]*@/,
  /https?:\/\/[\w-]{20,}@/,
  /\/t\/[\w-]{20,}/,
  /authorization: *(basic|bearer) +[^\s$]/i,
  // Hugging Face and GitHub mark their tokens with a prefix.
  /\b(hf|gh[opsu]|github_pat)_\w{30}/,
  // A setting such as `_authToken=abc`. A value that names a variable or a file is no secret.
  /(token|password|passwd|secret|(api|access|secret)[_-]?key|[_"]auth|_pat)["']?[ \t]*[=:][ \t]*["']?(?!true\b|false\b)[^\s"'$`/~{]/i,
];

/** A private key takes at most a few kilobytes, with its certificates. */
const KEY_BYTES = { min: 100, max: 2 ** 15 };
/** The first line is followed by the key itself, so a program that only mentions that line does not match. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----(\s|\\[rn]|[\w-]+: [^\n]*\n)+[A-Za-z0-9+/]{40}|^PuTTY-User-Key-File-\d|^AGE-SECRET-KEY-1[A-Z0-9]{50}/m;

export function holdsPrivateKey(content: Uint8Array): boolean {
  return mayHoldKey(content.length) && PRIVATE_KEY.test(Buffer.from(content).toString('latin1'));
}

/** Whether settings, such as "NAME=VALUE", hold a password or a token. */
export function holdsSecret(settings: string): boolean {
  return SECRETS_IN_SETTINGS.some((secret) => secret.test(settings));
}

function mayHoldKey(bytes: number): boolean {
  return bytes >= KEY_BYTES.min && bytes <= KEY_BYTES.max;
}

/** Whether the directory is one of credentials, or a site's. `names` are its entries, if they have been listed. */
export function isCredentialDirectory(path: string, names?: string[]): boolean {
  const holds = (name: string): boolean => names?.includes(name) ?? existsSync(`${path}/${name}`);
  const isSite = holds(SITE_FILES.config) && holds(SITE_FILES.token);
  return isSite || (DIRECTORY.test(path) && !INSTALLED_PACKAGE.test(path));
}

/** Whether the real path is that of a credential, whatever lies there. */
export function isCredentialPath(path: string): boolean {
  return (DIRECTORY.test(path) || FILE.test(path)) && !INSTALLED_PACKAGE.test(path);
}

/** A quick test that holds for every link by which a credential, or a directory above one, is known. */
export function mayNameCredential(path: string): boolean {
  return /\/\.[^/]+$/.test(path) || isCredentialPath(path) || SETTINGS_FILE.test(path);
}

/** Whether the path, which may lead through links, names a credential or settings that hold a secret. */
export function hasCredentialName(path: string): boolean {
  const isNamed = DIRECTORY.test(path) || FILE.test(path);
  if (!(isNamed || SETTINGS_FILE.test(path)) || INSTALLED_PACKAGE.test(path)) return false;
  const [, stats] = attempt(() => statSync(path));
  if (!stats?.isFile()) return DIRECTORY.test(path);
  if (isNamed) return stats.size > 0;
  return (
    stats.size <= MAX_SETTINGS_BYTES && holdsSecret(attempt(() => readFileSync(path, 'latin1'))[1] ?? '')
  );
}

/** Whether a file of this size, at this real path, has to be searched for a private key. */
export function mayBeKeyFile(path: string, bytes: number): boolean {
  return mayHoldKey(bytes) && !INSTALLED_PACKAGE.test(path);
}

export function isCredentialFile({ source, bytes, version }: DiskFile, index: FileIndex): boolean {
  if (hasCredentialName(source)) return true;
  return (
    mayBeKeyFile(source, bytes) && !index.hashOf(source, version) && holdsPrivateKey(readFileSync(source))
  );
}
