import * as z from 'zod';
import { ROLES } from '../constants.ts';

const role = z.enum(ROLES).describe('An admin sees every job, and may change the site.');
export type Role = z.output<typeof role>;

export const userInfo = z.object({ name: z.string(), role }).meta({ id: 'UserInfo' });
export type UserInfo = z.output<typeof userInfo>;

export const listedUser = userInfo.extend({
  hasToken: z
    .boolean()
    .describe('False for a user with only a Unix account, and once a restore has revoked it.'),
  suspended: z.boolean().describe('Since a restore or a roll-back, until an admin confirms them.'),
  unixAccount: z.enum(['admitted', 'refused']).optional().describe('Of the Unix account with this name.'),
});
export type ListedUser = z.output<typeof listedUser>;

export const issuedUser = userInfo.extend({ token: z.string().describe('Shown only this once.') });
export type IssuedUser = z.output<typeof issuedUser>;

export const usersRequest = z.strictObject({
  names: z.array(z.string().max(1_000)).min(1).max(10_000),
  role: role.optional().describe('By default a new user is no admin, and a known one keeps their role.'),
  replace: z
    .boolean()
    .default(false)
    .describe('Give known users new tokens too, which revokes their old ones.'),
});
export type UsersRequest = z.input<typeof usersRequest>;

export const issuedUsers = z.object({
  issued: z.array(issuedUser),
  skipped: z.array(z.string()).describe('Users with a token or a Unix account, who are left as they were.'),
  suspended: z.array(z.string()).describe('Admins whose new tokens work only once they are confirmed.'),
});
export type IssuedUsers = z.output<typeof issuedUsers>;

export const roleRequest = z.strictObject({ role });

export const unixAccountRequest = z.strictObject({ admitted: z.boolean() });

export const accountLogin = z.strictObject({
  credential: z.string().describe('From `munge`, with the payload "intertie login".'),
});
export const accountToken = z.object({ token: z.string() });

export const accountSettings = z.object({
  uid: z.int().describe("That of the gateway's own account."),
  port: z.int().describe('That of api.listen. Zero if it changes at each start.'),
  secureUrl: z.string().optional().describe('Only with TLS.'),
  mungeSocket: z.string().optional().describe("Absent for MUNGE's default."),
});
export type AccountSettings = z.output<typeof accountSettings>;
