// The tasks of a job, as --array, --each or --table gives them.
import { UserError } from '@intertie/common';
import type { IndexRange } from '@intertie/core';
import { PLACEHOLDER, type TaskValues } from '@intertie/protocol';
import type { JobOptions } from '../arguments/job-options.ts';
import { expandGlobs } from '../files/paths.ts';
import { isHarmlessInShell, keepAsText } from '../placeholders/keep-as-text.ts';
import { Table } from '../table/table.ts';

export interface Sweep {
  indices: IndexRange[];
  /** Each task's file or cells. Undefined if the tasks differ only by their indices. */
  values?: TaskValues[];
  table?: Table;
  /** The options that may hold placeholders, as the gateway reads them. */
  options: Pick<JobOptions, 'in' | 'out' | 'env' | 'carry'>;
  /** Rewrites the command so that no file's name and no cell is read as code. */
  commandOf(words: string[], prefix: string[]): string[];
}

/** `words` are the command, or a script's arguments. */
export async function sweepOf(words: string[], given: JobOptions): Promise<Sweep> {
  const { array, each, table, in: paths, out, env, carry } = given;
  const options = { in: paths, out, env, carry };
  if (table !== undefined) return tableSweep(table, words, options);
  if (!each) return { indices: array?.indices ?? [[0, 0, 1]], options, commandOf: (command) => command };
  const items = await expandGlobs(each, '--each').catch((error) => {
    if (!given.fromJobs || !(error instanceof UserError)) throw error;
    throw new UserError(
      `${error.message} --each does not see the outputs of --from-job. Give the earlier job's --table or --array again, with a placeholder in --in, or fetch its outputs first.`,
    );
  });
  const values = {
    byName: new Map([['', items]]),
    errorAt: (_: number, text: string) => new UserError(text),
  };
  return {
    indices: [[0, items.length - 1, 1]],
    values: items.map((item) => ({ item })),
    options,
    commandOf: (command, prefix) =>
      items.every(isHarmlessInShell) ? command : keepAsText(command, prefix, values).command,
  };
}

async function tableSweep(path: string, words: string[], given: Sweep['options']): Promise<Sweep> {
  const { in: paths = [], out = [], env = [], carry } = given;
  const table = await Table.read(path, { words, env, in: paths, out, carry: carry ?? [] });
  const rewritten = (texts: string[]): string[] => texts.map((text) => table.template(text));
  const byName = new Map(
    table.columns.map((column, at) => [column, table.rows.map(({ cells }) => cells[at]?.text ?? '')]),
  );
  // Rows may share a pattern with a wildcard, and still write different files.
  table.checkOutputs(rewritten(out).filter((pattern) => !/[*?[]/.test(pattern.replace(PLACEHOLDER, ''))));
  return {
    indices: [[1, table.rows.length, 1]],
    values: table.rows.map(({ cells }) => ({ cells })),
    table,
    options: {
      in: rewritten(paths),
      out: rewritten(out),
      env: rewritten(env),
      carry: carry?.flatMap((path) => table.carried(path)),
    },
    commandOf(template, prefix): string[] {
      const { command, written } = keepAsText(rewritten(template), prefix, {
        byName,
        errorAt: table.errorAt.bind(table),
      });
      table.checkWritten(written);
      if (out.length === 0) table.checkOutputs(written.filter((path) => !path.startsWith('/')));
      return command;
    },
  };
}
