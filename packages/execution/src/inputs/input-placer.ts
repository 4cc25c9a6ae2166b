import type { BlobStores, DeletionQueue } from '@intertie/files';
import type { AttemptDir } from '../spool/attempt-dir.ts';
import { sizesOf } from './copy-entries.ts';
import type { Inputs } from './inputs.ts';
import { chooseOverlay, finishInputs, hasOverlay, writeFinishingScript } from './large-inputs.ts';
import { SharedTrees } from './shared-trees.ts';

interface PlacingOptions {
  /** Says whether the copies count against the guests' share of the disk or the site's own. */
  whose: 'guests' | 'own';
  /** Shell that tests whether an overlay works. This is absent if the task can have no overlay. */
  overlayProbe: string | undefined;
  /** The task starts on another machine, perhaps after a power cut here. Its wrapper must run `FINISH_INPUTS`. */
  runsElsewhere: boolean;
}

/** Puts inputs into the attempts' directories, in the cheapest way that the machine allows. */
export class InputPlacer {
  readonly #trees: SharedTrees;
  #overlaysWorkHere = false;

  constructor(
    tasksDir: string,
    private readonly space: BlobStores['space'],
    deletions: DeletionQueue,
  ) {
    this.#trees = new SharedTrees(tasksDir, deletions);
    space.addReclaimer(() => {
      this.#trees.removeIdle();
      return deletions.emptyNow();
    });
  }

  /** Returns whether the task may get an overlay. */
  async place(inputs: Inputs, dir: AttemptDir, options: PlacingOptions): Promise<boolean> {
    const { whose, overlayProbe, runsElsewhere } = options;
    const admit = this.space.forCopies(whose);
    const copying = { durable: runsElsewhere, admit };
    const { tree, inTree, hasLargeCopies } = await inputs.place(dir, this.#trees, copying);
    const mayOverlay = tree !== undefined && overlayProbe !== undefined;
    if (mayOverlay && this.#overlaysWorkHere && !hasLargeCopies) chooseOverlay(dir, tree);
    else if (tree !== undefined || hasLargeCopies) {
      writeFinishingScript(dir, tree, overlayProbe);
      if (runsElsewhere) return mayOverlay;
      await admit(sizesOf(inTree), (mustClone) => finishInputs(dir, mustClone));
      this.#overlaysWorkHere ||= hasOverlay(dir);
    }
    return mayOverlay;
  }

  /** Call when an attempt's directory is removed. */
  release(dir: AttemptDir): void {
    this.#trees.release(dir);
  }
}
