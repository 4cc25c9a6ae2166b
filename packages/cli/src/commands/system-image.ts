import type { Client, SystemImageStatus } from '@intertie/api';
import { formatSize } from '@intertie/common';
import { print, printJson } from '../terminal/print.ts';
import { imageProblem } from '../travel/system/image-problem.ts';
import { publishSystemImage } from '../travel/system/system-image.ts';
import type { CliCommand } from './command.ts';

async function show(client: Client, status: SystemImageStatus, json: boolean | undefined): Promise<void> {
  const { image } = status;
  const problem = imageProblem(status, await client.travelPolicy());
  if (json) printJson({ image, problem: problem ?? null });
  else if (!image) print('No image is published, so copies go only to partners that run the same system.');
  else {
    print(
      `The image of ${image.system} has ${formatSize(image.tree.bytes)}, and was published at ${image.publishedAt}.`,
    );
    if (problem) print(`No copy uses it. ${problem} Publish it again.`);
  }
}

export function addSystemImageCommands(program: CliCommand): void {
  const images = program
    .command('system-image')
    .description(
      "Let the jobs of `intertie sbatch` take the compute nodes' system to partners that run another.",
    );

  images
    .siteCommand('publish')
    .description(
      "Make an image of the compute nodes' system, in place of any earlier one. Partners can read all of it.",
    )
    .examples('system-image publish', 'system-image publish --root /srv/images/compute')
    .option('--root <dir>', "the nodes' root file system, if this machine runs another system", '/')
    .jsonOption()
    .gatewayAction(async (client, { root, json }) =>
      show(client, await publishSystemImage(client, root), json),
    );

  images
    .siteCommand('show')
    .description('Say which image is published, and whether copies use it.')
    .examples('system-image show')
    .jsonOption()
    .gatewayAction(async (client, { json }) => show(client, await client.systemImage(), json));

  images
    .siteCommand('withdraw')
    .description(
      'Give no further copy the image. Partners keep what they have fetched until their caches drop it.',
    )
    .examples('system-image withdraw')
    .jsonOption()
    .gatewayAction(async (client, { json }) => show(client, await client.withdrawSystemImage(), json));
}
