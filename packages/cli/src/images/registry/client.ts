// The part of the OCI distribution specification that pulls an image.
import { setTimeout as sleep } from 'node:timers/promises';
import { isLoopback } from '@intertie/api';
import { errorCode, UserError } from '@intertie/common';
import { once } from 'es-toolkit';
import pRetry from 'p-retry';
import type { Stream } from '../io/byte-reader.ts';
import { DIGEST } from '../io/digests.ts';
import { authorizationFor } from './authorization.ts';
import { findLogin } from './logins.ts';
import type { Reference } from './reference.ts';
import { type Request, type Response, type Transport, transportFor } from './transport.ts';

const RETRIES = 4;
const FIRST_RETRY_MS = 200;
const MAX_RETRY_AFTER_MS = 10_000;

const ACCEPT = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.docker.distribution.manifest.v2+json',
].join(', ');

const UNTRUSTED = /CERT|UNABLE_TO_VERIFY/;
const NOT_TLS = /^(EPROTO|ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG))$/;
/** Trying again would not help with these. */
const LASTING = new RegExp(`${UNTRUSTED.source}|${NOT_TLS.source}|ENOTFOUND|ECONNREFUSED|CONNECT_TIMEOUT`);

export class RegistryClient {
  readonly #transport: () => Promise<Transport>;
  readonly #login: () => ReturnType<typeof findLogin>;
  #base: URL;
  #authorization: string | undefined;

  constructor(private readonly reference: Reference) {
    this.#transport = once(() => transportFor(reference.host));
    this.#login = once(() => findLogin(reference));
    this.#base = new URL(`https://${reference.host}/v2/${reference.repository}/`);
  }

  /** Asks with HEAD, which Docker Hub does not count against its limit of pulls. Not every registry answers that. */
  async digestOfTag(tag: string): Promise<string | undefined> {
    const { statusCode, headers, body } = await this.#request(`manifests/${tag}`, { method: 'HEAD' });
    await body.dump();
    const digest = String(headers['docker-content-digest']);
    return statusCode === 200 && DIGEST.test(digest) ? digest : undefined;
  }

  /** Yields a manifest or a blob. If the connection breaks, it goes on from where it was. */
  async *download(kind: 'manifests' | 'blobs', version: string): Stream {
    let done = 0;
    for (let stalls = 0; ; stalls++) {
      const range = done > 0 ? `bytes=${done}-` : undefined;
      const { statusCode, body } = await this.#request(`${kind}/${version}`, { headers: { range } });
      if (statusCode !== 200 && statusCode !== 206) {
        await body.dump();
        throw this.#refusal(statusCode, kind, version);
      }
      // A server that does not know ranges starts from the beginning.
      let position = statusCode === 206 ? done : 0;
      try {
        for await (const chunk of body as Stream) {
          const fresh = chunk.subarray(Math.max(0, done - position));
          position += chunk.length;
          if (fresh.length === 0) continue;
          done += fresh.length;
          stalls = 0;
          yield fresh;
        }
        return;
      } catch (error) {
        if (stalls >= RETRIES) throw this.#unreachable(error);
      }
    }
  }

  async #request(path: string, { method, headers }: Request): Promise<Response> {
    const send = (): Promise<Response> =>
      this.#send(new URL(path, this.#base), {
        method,
        headers: { accept: `${ACCEPT}, */*;q=0.1`, authorization: this.#authorization, ...headers },
      });
    try {
      let response = await send().catch((error) => {
        if (!isLoopback(this.#base.hostname) || !NOT_TLS.test(errorCode(error) ?? '')) throw error;
        this.#base = new URL(this.#base.href.replace('https:', 'http:'));
        return send();
      });
      // A token may expire at any time. Only the registry itself may say where the login goes.
      if (response.statusCode === 401 && response.url.origin === this.#base.origin) {
        await response.body.dump();
        const challenge = String(response.headers['www-authenticate']);
        this.#authorization = await authorizationFor(challenge, this.#login(), this.reference, this.#send);
        if (!this.#authorization) throw this.#accessDenied();
        response = await send();
        if (response.statusCode === 401) {
          await response.body.dump();
          throw this.#accessDenied();
        }
      }
      return response;
    } catch (error) {
      throw this.#unreachable(error);
    }
  }

  /** Tries again after a broken connection, and while the server says that it is busy. */
  readonly #send: Transport = async (url, request) => {
    const transport = await this.#transport();
    const attempt = async (count: number): Promise<Response> => {
      const response = await transport(url, request);
      const { statusCode, headers, body } = response;
      if (statusCode !== 429 && statusCode < 500) return response;
      await body.dump();
      const cure =
        statusCode === 429
          ? 'limits how often you may pull. Log in to it, or wait'
          : 'is failing. Try again later';
      if (count > RETRIES) throw new UserError(`${url.host} answered ${statusCode}, and ${cure}.`);
      await sleep(Math.min(MAX_RETRY_AFTER_MS, 1000 * (Number(headers['retry-after']) || 0)));
      throw new Error('the server is busy');
    };
    return pRetry(attempt, {
      retries: RETRIES,
      minTimeout: FIRST_RETRY_MS,
      shouldRetry: ({ error }) => !(error instanceof UserError) && !LASTING.test(errorCode(error) ?? ''),
    });
  };

  #refusal(status: number, kind: string, version: string): UserError {
    const { host, repository } = this.reference;
    if (status === 401 || status === 403) return this.#accessDenied();
    if (status !== 404)
      return new UserError(`${host} answered ${status}. Check that it is a registry of images.`);
    if (kind === 'blobs') return new UserError(`${host} has lost the blob ${version}. Push the image again.`);
    const what = DIGEST.test(version) ? 'digest' : 'tag';
    return new UserError(
      `${host} has no image ${repository} with the ${what} ${version}. Check the name and the ${what}.`,
    );
  }

  #accessDenied(): UserError {
    const { host, repository } = this.reference;
    const source = this.#login()?.source;
    const cause = source ? `refused the login from ${source}` : 'wants a login';
    return new UserError(
      `${host} ${cause} for ${repository}, or has no such image. Check the name, and log in with docker login, podman login or apptainer registry login.`,
    );
  }

  #unreachable(error: unknown): UserError {
    if (error instanceof UserError) return error;
    const { host } = this.reference;
    const code = errorCode(error) ?? '';
    if (NOT_TLS.test(code))
      return new UserError(
        `${host} does not speak HTTPS. Copy the image to an archive with skopeo, and give that.`,
      );
    const cure = UNTRUSTED.test(code)
      ? `If a private authority signed its certificate, put that authority's .crt file in ~/.config/containers/certs.d/${host}/`
      : 'Check the name and, if this machine needs a proxy, the variable https_proxy';
    return new UserError(`${host} cannot be reached (${(error as Error).message || code}). ${cure}.`);
  }
}
