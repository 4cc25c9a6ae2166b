import { entryOf } from '@intertie/common';
import type { Launch } from '@intertie/core';
import { featureOfTag } from '@intertie/protocol';

/** Software or data that a site offers under a name. */
export interface Tag {
  paths: string[];
  setup: string;
  launcher: string;
}

/** A site's rules for every task that it runs. */
export interface TaskRules {
  tags: Record<string, Tag>;
  diskBytes: number;
  /** Lines of shell that run in every task, before the tags' own. */
  setup?: string[];
  /** The only user whose tasks may run. This is set where tasks could read the site's key. */
  soleUser?: string;
}

/** The site's tags that the task needs. Throws if the rules do not let the task run. */
export function tagsOf(launch: Launch, { tags, soleUser }: TaskRules): Tag[] {
  if (soleUser !== undefined && (launch.guest || launch.owner !== soleUser))
    throw new Error('the site has no sandbox. Its administrator must install bubblewrap');
  return launch.needs.tags
    .filter((name) => !featureOfTag(name))
    .map((name) => {
      const tag = entryOf(tags, name);
      if (!tag) throw new Error(`the site has no tag ${name}`);
      return tag;
    });
}
