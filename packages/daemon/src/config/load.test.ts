import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BACKENDS } from '@intertie/execution';
import { expect, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { describeConfig } from './keys.ts';
import { loadConfig, parseConfig } from './load.ts';
import { configText } from './template.ts';

const template = configText({ name: 'physics' });

test.each(BACKENDS)('the defaults that the template shows for $kind are the real ones', ({ kind }) => {
  const text = configText({ name: 'physics', backend: kind }).replace(/(?<!Example:\n)^# (\w+ = )/gm, '$1');
  expect(text).toContain('\nretention = ');
  expect(parseConfig(text, 'file')).toEqual(
    parseConfig(
      `name = "physics"\nbackend.kind = "${kind}"\napi.unix_accounts = ${kind === 'slurm'}`,
      'file',
    ),
  );
});

test('a Slurm site admits Unix accounts only if their tasks are sandboxed', () => {
  const admits = (isolation) =>
    parseConfig(configText({ name: 'physics', backend: 'slurm', isolation }), 'file').api.unix_accounts;
  expect([admits(undefined), admits('none')]).toEqual([true, false]);
});

test('every key is described, and has a form', () => {
  const keys = describeConfig().flatMap(({ keys }) => keys);
  expect(keys.length).toBeGreaterThan(50);
  expect(
    keys.filter(({ description, form }) => !description.endsWith('.') || /undefined/.test(form)),
  ).toEqual([]);
});

test('its examples are valid', () => {
  const config = parseConfig(template.replace(/^# (\w+ = |\[tags)/gm, '$1'), 'file');
  expect(config).toMatchObject({ resources: { gpus: 2 }, tags: { bwa: { paths: ['/opt/bwa-0.7.17'] } } });
});

test.each([
  ['a BOM and CRLF', Buffer.from(`\uFEFF${template.replaceAll('\n', '\r\n')}`)],
  ['UTF-16', Buffer.from(`\uFEFF${template}`, 'utf16le')],
  ['Latin-1 in a comment', Buffer.from(`# café\n${template}`, 'latin1')],
])('a file saved with %s reads the same', async (_, bytes) => {
  const dir = scratchDir();
  writeFileSync(join(dir, 'intertie.toml'), bytes);
  expect(await loadConfig(dir)).toEqual(parseConfig(template, 'file'));
});

test.each([
  ['', /name must be set/],
  ['nmae = "a"', /nmae is not a setting/],
  ['name = “a”', /line 1: .*straight quotes/],
  ['name = "a b"', /name must be 1 to 63 letters/],
  ['name = "a"\n\ncpus = 4', /cpus is not a setting.*\[section\]/],
  ['name = "a"\n[resources]\ncpus = "4"', /resources.cpus must be a whole number.*without quotes/],
  ['name = "a"\n[resources]\nmemory = 64', /resources.memory must be a size.*in quotes/],
  ['name = "a"\n[network]\nlease = "1ms"', /network.lease must be between 1 s and/],
  ['name = "a"\n[pool]\nlease = "30d"', /pool.lease must be between 1 s and 7 d/],
  ['name = "a"\n[slurm]\npoll = "30d"', /slurm.poll must be between .* and 7 d/],
  ['name = "a"\n[pool]\n[pool]', /line 3: .*under the first/],
  ['name = "a"\nname = "b"', /line 2: .*Keep one of the two/],
  ['name = "a"\n[network]\nlisten = "4850"', /network.listen.* must be HOST:PORT, or a TCP address such as/],
  ['name = "a"\n[network]\nlisten = "example.org:1"', /A DNS name belongs in network.announce/],
  ['name = "a"\n[network]\nannounce = "0.0.0.0:4850"', /a host and a port that partners can dial/],
  ['name = "a"\n[guests.each]\nrate = "500"', /guests.each.rate must be a number of tasks per period/],
  ['name = "a"\n[forwarding]\nmode = "optin"', /forwarding.mode must be "always" or "opt-in"/],
  ['name = "a"\n[api]\nlisten = "0.0.0.0:80"', /api.listen must be a loopback address/],
  ['name = "a"\nbackend = "process"', /backend must be a section/],
  ['name = "a"\n[tags.x]\npaths = ["opt"]', /tags.x.paths\[1\] must be an absolute path/],
  ['name = "a"\n[tags."a b"]', /the name of tags.a b must be/],
])('%j is refused with its cause', (text, message) => {
  expect(() => parseConfig(text, 'file')).toThrow(message);
});
