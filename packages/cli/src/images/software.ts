import { THIS_PLATFORM, UserError } from '@intertie/common';
import type { JobOptions } from '../arguments/job-options.ts';
import { UsageError } from '../process/errors.ts';
import type { Software } from '../software/software.ts';
import type { TreeSource } from '../trees/tree-source.ts';
import type { WalkRules } from '../trees/tree-walker.ts';
import type { Image } from './image.ts';
import { openImage } from './open.ts';
import { imageVariables } from './variables.ts';

type ImageOptions = Pick<JobOptions, 'image' | 'entrypoint' | 'platform' | 'env'> & Pick<WalkRules, 'skips'>;

/** The modules of a job file that name one tag must all get the same image, even if the tag moves meanwhile. */
const opened = new Map<string, Image>();

/** A command is run as by `apptainer exec`. With none, or with --entrypoint, the image is run as by `apptainer run`. */
export async function imageSoftware(options: ImageOptions, hasCommand: boolean): Promise<Software> {
  const { image: given, platform = THIS_PLATFORM, env: own = [] } = options;
  if (given === undefined)
    throw new UsageError('--entrypoint starts the entry point of an image. Add --image.');
  if (platform === 'any')
    throw new UsageError(
      'An image runs on one platform. Name that with --platform, or leave the option out.',
    );
  const naming = async <Value>(work: () => Promise<Value>): Promise<Value> => {
    try {
      return await work();
    } catch (error) {
      if (error instanceof UserError && !error.message.startsWith('--image '))
        error.message = `--image ${given}: ${error.message}`;
      throw error;
    }
  };

  const key = `${platform} ${given}`;
  const image = opened.get(key) ?? (await naming(() => openImage(given, platform, options.skips)));
  const { digest, tree, startup } = image;
  // A directory has no digest, and each module may leave out other parts of it.
  if (digest) opened.set(key, image);
  const { env, prefix, entrypoint, cmd } = startup(own.map((variable) => variable.split('=')[0] ?? ''));
  if (!hasCommand && entrypoint.length + cmd.length === 0)
    throw new UsageError(`--image ${given} has no command of its own. Give one after --, or a script.`);

  const label = `--image ${digest && !given.endsWith(digest) ? `${given}@${digest}` : given}`;
  const root: TreeSource = { path: '/', label, identity: tree.identity, read: () => naming(tree.read) };
  return {
    trees: [root],
    env: imageVariables(env),
    commandPrefix: options.entrypoint && hasCommand ? [...prefix, ...entrypoint] : prefix,
    defaultCommand: [...entrypoint, ...cmd],
    needs: { platform },
  };
}
