// Answers a registry's challenge, by Basic authentication or with a token from the server that it names.
import { UserError } from '@intertie/common';
import { attempt } from 'es-toolkit';
import * as z from 'zod';
import { readDocument } from '../oci/documents.ts';
import { type Login, TOKEN_USER } from './logins.ts';
import type { Reference } from './reference.ts';
import type { Transport } from './transport.ts';

const token = z
  .string()
  .regex(/^[\x21-\x7e]*$/)
  .optional();
const tokenReply = z.object({ token, access_token: token });

/** The value of the Authorization header, or undefined if the login was refused or there is none. */
export async function authorizationFor(
  challenge: string,
  login: Login | undefined,
  { host, repository }: Reference,
  send: Transport,
): Promise<string | undefined> {
  const basic = login && `Basic ${Buffer.from(`${login.user}:${login.secret}`).toString('base64')}`;
  if (!/\bbearer\s/i.test(challenge)) return basic;

  const parameter = (name: string): string | undefined => {
    const [, quoted, bare] =
      new RegExp(`bearer.*?\\b${name}=(?:"([^"]*)"|([^\\s,]*))`, 'i').exec(challenge) ?? [];
    return quoted ?? bare;
  };
  const [realm = '', service] = [parameter('realm'), parameter('service')];
  if (!URL.canParse(realm))
    throw new UserError(`${host} names no server for its tokens. Tell its administrator.`);
  const url = new URL(realm);
  const fields = { ...(service && { service }), scope: `repository:${repository}:pull` };
  const isRefresh = login?.user === TOKEN_USER;
  if (!isRefresh) for (const [name, value] of Object.entries(fields)) url.searchParams.set(name, value);
  const form = {
    ...fields,
    grant_type: 'refresh_token',
    client_id: 'intertie',
    refresh_token: login?.secret ?? '',
  };
  const { statusCode, body } = await send(
    url,
    isRefresh
      ? {
          method: 'POST',
          headers: { 'content-type': 'application/x-www-form-urlencoded' },
          body: new URLSearchParams(form).toString(),
        }
      : { headers: { authorization: basic } },
  );
  const content = (await readDocument(body)).toString();
  const [, reply] = attempt(() => tokenReply.parse(JSON.parse(content)));
  const granted = statusCode === 200 && (reply?.token || reply?.access_token);
  return granted ? `Bearer ${granted}` : undefined;
}
