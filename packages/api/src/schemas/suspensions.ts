import * as z from 'zod';
import { userInfo } from './users.ts';

const machine = z.object({ name: z.string(), peerId: z.string() });

export const suspendedInfo = z
  .object({ users: z.array(userInfo), partners: z.array(machine), workers: z.array(machine) })
  .meta({ id: 'SuspendedInfo' });
export type SuspendedInfo = z.output<typeof suspendedInfo>;

const names = z.array(z.string().max(1_000)).max(10_000).default([]);

export const confirmationRequest = z.strictObject({
  all: z.boolean().default(false).describe('Everyone who is suspended.'),
  users: names,
  partners: names.describe('By name or peer id.'),
  workers: names.describe('By name or peer id.'),
});
export type ConfirmationRequest = z.input<typeof confirmationRequest>;
