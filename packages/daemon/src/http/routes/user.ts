import { randomBytes } from 'node:crypto';
import {
  ApiError,
  emptyReply,
  type IssuedUsers,
  issuedUser,
  issuedUsers,
  listedUser,
  nameParams,
  type Role,
  roleRequest,
  userInfo,
  usersRequest,
} from '@intertie/api';
import { UserError } from '@intertie/common';
import { firstProblem, LIMITS, nameSchema } from '@intertie/protocol';
import * as z from 'zod';
import { ADMIN } from '../../config/secrets.ts';
import type { Engine } from '../../engine/engine.ts';
import type { JobReader } from '../../store/job-reader.ts';
import { FOR_ADMIN } from '../../users/caller.ts';
import type { Routes } from '../route-options.ts';
import type { Services } from '../services.ts';

const TOKEN_BYTES = 32;

export function userRoutes(routes: Routes, { engine, reader }: Services): void {
  routes.get(
    '/users',
    { ...FOR_ADMIN, schema: { summary: 'List the users', response: { 200: z.array(listedUser) } } },
    () => {
      const { users } = engine.gateway;
      return users.all().map((user) => ({
        ...user,
        hasToken: users.hasToken(user.name),
        suspended: users.isSuspended(user.name),
      }));
    },
  );

  routes.post(
    '/users',
    {
      ...FOR_ADMIN,
      schema: {
        summary: 'Issue tokens to many users, all or none',
        body: usersRequest,
        response: { 200: issuedUsers },
      },
    },
    async ({ body }) => {
      if (!body.replace) await refuseFormerOwners(reader, engine, body.names);
      return issue(engine, body);
    },
  );

  routes.put(
    '/users/:name',
    {
      ...FOR_ADMIN,
      schema: {
        summary: "Issue a user's token, in place of any that they had",
        params: nameParams,
        response: { 200: issuedUser },
      },
    },
    async ({ params: { name } }) => (await issue(engine, { names: [name], replace: true })).issued[0],
  );

  routes.patch(
    '/users/:name',
    {
      ...FOR_ADMIN,
      schema: {
        summary: "Change a user's role",
        params: nameParams,
        body: roleRequest,
        response: { 200: userInfo },
      },
    },
    async ({ params: { name }, body: { role } }) => {
      if (await engine.request(({ users }) => users.setRole(name, role))) return { name, role };
      throw noSuchUser(name);
    },
  );

  routes.delete(
    '/users/:name',
    {
      ...FOR_ADMIN,
      schema: {
        summary: 'Remove a user, whose jobs go on',
        params: nameParams,
        response: { 200: emptyReply },
      },
    },
    async ({ params: { name } }) => {
      if (await engine.request(({ users }) => users.remove(name))) return {};
      throw noSuchUser(name);
    },
  );
}

async function issue(
  engine: Engine,
  { names, role, replace }: { names: string[]; role?: Role; replace: boolean },
): Promise<IssuedUsers> {
  for (const name of names) checkName(name);
  const { issued, skipped } = await engine.request(({ users }) => {
    const tokens = new Map<string, string>();
    const skipped: string[] = [];
    for (const name of new Set(names)) {
      if (users.hasToken(name) && !replace) skipped.push(name);
      else tokens.set(name, randomBytes(TOKEN_BYTES).toString('hex'));
    }
    return { issued: users.issue(tokens, role), skipped };
  });
  const suspended =
    issued?.map(({ name }) => name).filter((name) => engine.gateway.users.isSuspended(name)) ?? [];
  if (issued) return { issued, skipped, suspended };
  throw new UserError(`A site may have at most ${LIMITS.users} users, so none was added. Remove some.`);
}

/** Jobs belong to a name, so a newcomer who was given a removed user's could read that user's results. */
async function refuseFormerOwners(reader: JobReader, engine: Engine, names: string[]): Promise<void> {
  for (const name of names) {
    checkName(name);
    if (engine.gateway.users.roleOf(name) !== undefined) continue;
    if ((await reader.listing({ owner: name }, 1)).items.length === 0) continue;
    throw new UserError(
      `A removed user called ${name} still has jobs here, which the new token would open. For the same person, run \`intertie users add ${name} --replace\`. For another, choose another name, or remove those jobs. No user was added.`,
    );
  }
}

function checkName(name: string): void {
  const { error } = nameSchema.safeParse(name);
  if (error)
    throw new UserError(
      `${JSON.stringify(name)} cannot be a user's name, which ${firstProblem(error)}. No user was added.`,
    );
  if (name === ADMIN)
    throw new UserError(
      `${ADMIN} is the holder of the site's own token. Choose another name. No user was added.`,
    );
}

function noSuchUser(name: string): ApiError {
  return new ApiError(404, `No user is called ${JSON.stringify(name)}. \`intertie users list\` shows them.`);
}
