import { createPrivateKey, X509Certificate } from 'node:crypto';
import { unwatchFile, watchFile } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { createSecureContext } from 'node:tls';
import { errorCode, UserError } from '@intertie/common';
import type { Logger } from 'pino';

const WATCH_MS = 1_000;

interface CertificatePaths {
  certPath: string;
  keyPath: string;
}

interface Certificate {
  cert: Buffer;
  key: Buffer;
}

/** Returns the listening address if the certificate is valid for it, and otherwise the certificate's first name. */
export function certifiedHost({ cert }: Certificate, listenHost: string): string {
  const leaf = new X509Certificate(cert);
  if (isIP(listenHost) ? leaf.checkIP(listenHost) : leaf.checkHost(listenHost)) return listenHost;
  // The pattern skips wildcard names, which cannot be used in a URL.
  return /(?:^|, )(?:DNS|IP Address):([\w.:-]+)(?:,|$)/.exec(leaf.subjectAltName ?? '')?.[1] ?? hostname();
}

export async function readCertificate(
  { certPath, keyPath }: CertificatePaths,
  log: Logger,
): Promise<Certificate> {
  const [cert, leaf] = await readPem(certPath, 'api.tls_cert', 'certificate', (pem) => {
    // This call accepts only PEM, and checks the whole chain.
    createSecureContext({ cert: pem });
    return new X509Certificate(pem);
  });
  const [key, privateKey] = await readPem(keyPath, 'api.tls_key', 'unencrypted private key', (pem) =>
    createPrivateKey({ key: pem, passphrase: '' }),
  );
  if (!leaf.checkPrivateKey(privateKey))
    throw new UserError(
      `${keyPath} is not the key of the first certificate in ${certPath}. Check api.tls_key and api.tls_cert.`,
    );
  const { subjectAltName: names, validTo } = leaf;
  if (Date.parse(validTo) < Date.now())
    log.warn({ names, validTo }, "the API's certificate has expired, so clients will refuse it");
  else log.info({ names, validTo }, "the API's certificate was read");
  return { cert, key };
}

/** Polls the files, because inotify misses a renewal that swaps a symbolic link. Returns a function that stops it. */
export function watchCertificate(
  paths: CertificatePaths,
  log: Logger,
  use: (renewed: Certificate) => void,
): () => void {
  const reload = (): void =>
    void readCertificate(paths, log)
      .then(use)
      .catch(({ message }) => log.warn({ problem: message }, "the API's earlier certificate stays in use"));
  const files = [...new Set([paths.certPath, paths.keyPath])];
  for (const path of files) watchFile(path, { interval: WATCH_MS, persistent: false }, reload);
  return () => {
    for (const path of files) unwatchFile(path, reload);
  };
}

async function readPem<Value>(
  path: string,
  setting: string,
  kind: string,
  parse: (pem: Buffer) => Value,
): Promise<[Buffer, Value]> {
  const pem = await readFile(path).catch((error) => {
    throw new UserError(
      `${path} cannot be read (${errorCode(error)}). Check ${setting}, and that the daemon's account may read it.`,
    );
  });
  try {
    return [pem, parse(pem)];
  } catch (cause) {
    const reason = errorCode(cause) ?? (cause as Error).message;
    throw new UserError(`${path} holds no usable ${kind} in PEM form (${reason}). Check ${setting}.`, {
      cause,
    });
  }
}
