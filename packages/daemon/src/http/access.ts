import type { StoredJob, StoredModularJob } from '../store/job-reader.ts';

/** The owner of the token in the site's directory. */
export const ADMIN = 'admin';

export function maySee(user: string, { record }: StoredJob | StoredModularJob): boolean {
  return user === ADMIN || user === ('work' in record ? record.work : record).owner;
}

/** Options for a route that changes the site, or shows who is part of it. */
export const FOR_ADMIN = { config: { access: 'admin' } } as const;
