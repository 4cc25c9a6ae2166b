import { UserError } from '@intertie/common';

/** Images name architectures as Go does, and sites as Node.js does. */
const ARCHITECTURES: Record<string, string> = {
  amd64: 'x64',
  '386': 'ia32',
  ppc64le: 'ppc64',
  ppc64: 'ppc64be',
};

export function platformName({ os, architecture }: { os: string; architecture: string }): string {
  return `${os}-${ARCHITECTURES[architecture] ?? architecture}`;
}

export function wrongPlatform(offered: string[], wanted: string): UserError {
  const usable = offered.find((name) => name.startsWith('linux-'));
  const cure = usable ? `, or run this one at other sites with --platform ${usable}` : '';
  return new UserError(
    `The image is for ${offered.join(', ') || 'no platform'}, and the job is for ${wanted}. Use an image for ${wanted}${cure}.`,
  );
}

export function checkPlatform(actual: string, wanted: string): void {
  if (actual !== wanted) throw wrongPlatform([actual], wanted);
}
