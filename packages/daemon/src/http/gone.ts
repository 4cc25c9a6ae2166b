import { ApiError } from '@intertie/api';
import type { JobReader } from '../store/job-reader.ts';

export function removedError(id: string): ApiError {
  return new ApiError(
    410,
    `Job ${id} has been removed with its files, by \`intertie remove\` or because the site's retention.jobs had passed. To have its results again, submit it again.`,
  );
}

/** For an id that no stored job has: throws if a job had it, or may have. */
export async function refuseIfGone(reader: JobReader, id: string): Promise<void> {
  const absence = /^\d{1,12}$/.test(id) ? await reader.absence(Number(id)) : 'unknown';
  if (absence === 'removed') throw removedError(id);
  if (absence === 'not-restored')
    throw new ApiError(
      410,
      `This site was restored from a backup that is older than any job ${id}. If you submitted one, submit it again.`,
    );
}
