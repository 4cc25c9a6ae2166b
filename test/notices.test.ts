import { readdirSync, readFileSync } from 'node:fs';
import { Spec, Validation } from '@cyclonedx/cyclonedx-library';
import { expect, test } from 'vitest';

const DIST = new URL('../dist/', import.meta.url);
const read = (name) => readFileSync(new URL(name, DIST), 'utf8');

test('the bill of materials is valid CycloneDX', async () => {
  expect(
    await new Validation.JsonStrictValidator(Spec.Version.v1dot6).validate(read('sbom.cdx.json')),
  ).toBeNull();
});

test('every bundled package is in the bill of materials, and has its licence in the notices', () => {
  const listed = JSON.parse(read('sbom.cdx.json')).components.map(({ name }) => name);
  // esbuild names each source in a comment, except in the minified bundles.
  const named = readdirSync(DIST)
    .filter((name) => name.endsWith('.js'))
    .flatMap((name) =>
      [...read(name).matchAll(/^\/\/ .*node_modules\/((?:@[^/]+\/)?[^/]+)\//gm)].map(([, found]) => found),
    );
  expect(named).toContain('commander');
  expect(listed).toEqual(
    expect.arrayContaining([...new Set(named), 'fastify', 'preact', '@fontsource-variable/inter']),
  );

  const notices = read('THIRD-PARTY-NOTICES.txt');
  expect(listed.filter((name) => !notices.includes(`=\n${name} `))).toEqual([]);
  expect(notices).toMatch(/=\ncommander .*\n\n[^=]*Copyright/);
  // libp2p ships no licence file.
  expect(notices).toMatch(/=\nApache-2.0\n\n\s*Apache License/);
});
