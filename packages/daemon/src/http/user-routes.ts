import { randomBytes } from 'node:crypto';
import { ApiError, nameParams, UserError, type UserInfo } from '@intertie/api';
import { firstProblem, LIMITS, nameSchema } from '@intertie/protocol';
import type { FastifyInstance } from 'fastify';
import { ADMIN, FOR_ADMIN } from './access.ts';
import type { Services } from './services.ts';

export function userRoutes(routes: FastifyInstance, { engine }: Services): void {
  routes.get('/users', FOR_ADMIN, (): UserInfo[] => engine.gateway.users.names().map((name) => ({ name })));

  routes.put('/users/:name', FOR_ADMIN, async ({ params }): Promise<UserInfo> => {
    const { name } = nameParams.parse(params);
    const { error } = nameSchema.safeParse(name);
    if (error) throw new UserError(`A user's name ${firstProblem(error)}.`);
    if (name === ADMIN)
      throw new UserError(`${ADMIN} is the holder of the site's own token. Choose another name.`);
    const token = randomBytes(32).toString('hex');
    if (await engine.request(({ users }) => users.issue(name, token))) return { name, token };
    throw new UserError(`This site has ${LIMITS.users} users, which is the limit. Remove some.`);
  });

  routes.delete('/users/:name', FOR_ADMIN, async ({ params }) => {
    const { name } = nameParams.parse(params);
    if (await engine.request(({ users }) => users.remove(name))) return {};
    throw new ApiError(404, `No user is called ${JSON.stringify(name)}. \`intertie users list\` shows them.`);
  });
}
