import { type ConfigKey, describeConfig } from '../../packages/daemon/src/config/keys.ts';
import { escaped, page } from './markdown.ts';

const INTRODUCTION = `# Configuration

The daemon reads \`intertie.toml\` in the site's directory, and refuses a key that it does not know. \`intertie reload\`
applies the sections and keys that are marked live, and the others need a restart. Durations and sizes are strings, such as
\`"10m"\` and \`"64G"\`, with sizes in powers of 1024. TOML allows each heading only once, so put a key under the heading
that \`init\` wrote. Each key is shown with its default, if it has one.`;

export function configurationPage(): string {
  // A section whose keys are the same as an earlier section's refers to that one.
  const sectionByRows = new Map<string, string>();
  const sections = describeConfig().flatMap(({ name, description = '', keys }) => {
    const isLive = keys.length > 0 && keys.every(({ reloadable }) => reloadable);
    const rows = keys
      .map((key) => {
        const live = key.reloadable && !isLive ? ' (live)' : '';
        return `- \`${key.name}\`${live}${defaultOf(key)}: ${escaped(key.description)}${rangeOf(key)}`;
      })
      .join('\n');
    const sameAs = sectionByRows.get(rows);
    if (!sameAs) sectionByRows.set(rows, name);
    return [
      name && `## \`[${name}]\`${isLive ? ' (live)' : ''}`,
      `${escaped(description)}${sameAs && keys.length > 0 ? ` It has the keys of \`[${sameAs}]\`.` : ''}`,
      sameAs || keys.length === 0 ? '' : rows,
    ];
  });
  return page(INTRODUCTION, ...sections);
}

function defaultOf(key: ConfigKey): string {
  if (key.default !== undefined) return ` = \`${JSON.stringify(key.default)}\``;
  return key.defaultText ? ` (${key.defaultText})` : '';
}

/** States a key's range if its upper limit is low enough to matter, as that of `max_links` is. */
function rangeOf({ form }: ConfigKey): string {
  const range = /from (.* to (\d{1,4}|\d{1,3} d))$|^up to .*/.exec(form);
  return range ? ` It may be ${range[0]}.` : '';
}
