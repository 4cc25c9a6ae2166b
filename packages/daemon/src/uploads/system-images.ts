import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  type SystemImageRequest,
  type SystemImageStatus,
  systemImageInfo,
  type TreeInfo,
} from '@intertie/api';
import { replaceFile } from '@intertie/common';
import type { BlobStores } from '@intertie/files';
import { nameSchema } from '@intertie/protocol';
import { attempt, difference } from 'es-toolkit';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { Config } from '../config/schema.ts';
import type { UserTrees } from './user-trees.ts';

const FILE = 'system-image.json';

const storedImage = systemImageInfo.extend({ owner: nameSchema, neverLeave: z.array(z.string()) });
type StoredImage = z.output<typeof storedImage>;

/** The image of this site's system. Its files stay among its publisher's uploads, and every user's copies mount them there. */
export class SystemImages {
  #published: StoredImage | undefined;
  readonly #path: string;
  readonly #oneAtATime = pLimit(1);

  constructor(
    siteDir: string,
    private readonly config: Config,
    private readonly trees: UserTrees,
    private readonly blobStores: BlobStores,
  ) {
    this.#path = join(siteDir, FILE);
    // An image can be made again, so a damaged record must not keep the daemon from starting.
    const [, stored] = attempt(() => storedImage.parse(JSON.parse(readFileSync(this.#path, 'utf8'))));
    this.#published = stored ?? undefined;
  }

  get published(): StoredImage | undefined {
    return this.#published;
  }

  async status(): Promise<SystemImageStatus> {
    const image = this.#published;
    return { image: image ?? null, problem: (image && (await this.#problemOf(image))) ?? null };
  }

  /** Undefined unless `tree` is the published image, and may be used. */
  async ownerOf(tree: TreeInfo | undefined): Promise<string | undefined> {
    const image = this.#published;
    return image && isDeepStrictEqual(tree, image.tree) && !(await this.#problemOf(image))
      ? image.owner
      : undefined;
  }

  publish(owner: string, request: SystemImageRequest): Promise<void> {
    return this.#oneAtATime(() =>
      this.trees.withPinnedImage(owner, request.tree, async () => {
        const image = { ...request, owner, publishedAt: new Date().toISOString() };
        await replaceFile(this.#path, JSON.stringify(image));
        this.#published = image;
      }),
    );
  }

  withdraw(): Promise<void> {
    return this.#oneAtATime(async () => {
      await rm(this.#path, { force: true });
      this.#published = undefined;
    });
  }

  async #problemOf({ owner, tree, neverLeave }: StoredImage): Promise<string | undefined> {
    const [added] = difference(this.config.travel.never_leave, neverLeave);
    if (added !== undefined) return `It was made before ${added} was added to travel.never_leave.`;
    // The files of one tree are all present or all missing.
    const isPresent = await this.blobStores.inputs({ kind: 'user', name: owner }).has(tree.manifest);
    return isPresent ? undefined : 'Its files are gone, as after a restore.';
  }
}
