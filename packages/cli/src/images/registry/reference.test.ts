import { expect, test } from 'vitest';
import { DOCKER_HUB, parseReference } from './reference.ts';

const digest = `sha256:${'a'.repeat(64)}`;

test.each([
  ['debian', DOCKER_HUB, 'library/debian', 'latest'],
  ['docker.io/debian:12', DOCKER_HUB, 'library/debian', '12'],
  ['rocker/r-ver:4.4.1', DOCKER_HUB, 'rocker/r-ver', '4.4.1'],
  ['hub.example/bio/bwa:0.7.17--h5bf99c6_8', 'hub.example', 'bio/bwa', '0.7.17--h5bf99c6_8'],
  ['localhost/tool', 'localhost', 'tool', 'latest'],
  [`[::1]:5000/a/b/c:v1@${digest}`, '[::1]:5000', 'a/b/c', digest],
])('docker://%s', (text, host, repository, version) => {
  expect(parseReference(text)).toEqual({ host, repository, version });
});

test.each(['', 'Debian', 'debian:', 'hub.example/../a', 'hub.example:99999/a', 'a?b', 'debian@sha256:abc'])(
  'docker://%s is refused',
  (text) => {
    expect(() => parseReference(text)).toThrow(/must be docker:|A digest is/);
  },
);
