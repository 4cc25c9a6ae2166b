import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { UserError } from '@intertie/common';
import type * as z from 'zod';

const TIMEOUT_MS = 60_000;

interface Question {
  label: string;
  /** The interpreter that `words` start, for messages. */
  program: string;
  words: string[];
  env: NodeJS.ProcessEnv;
  cwd?: string;
}

/** Runs an environment's interpreter, which prints one line of JSON. The user's start-up files may print other lines. */
export async function ask<Answer>(question: Question, answer: z.ZodType<Answer>): Promise<Answer> {
  const { label, program, words, env, cwd } = question;
  const [first = '', ...args] = words;
  try {
    const running = promisify(execFile)(first, args, { env, cwd, timeout: TIMEOUT_MS });
    running.child.stdin?.end();
    const { stdout } = await running;
    return answer.parse(JSON.parse(stdout.match(/^\{"[^\n]*/gm)?.at(-1) ?? ''));
  } catch (error) {
    const lines = (error as { stderr?: string }).stderr?.trim().split('\n');
    const cause = lines?.slice(-2).join(' ') || 'it gives no answer';
    throw new UserError(
      `${label}: ${program} does not start here (${cause}). Submit from a shell in which it works, with any module that it needs.`,
    );
  }
}
