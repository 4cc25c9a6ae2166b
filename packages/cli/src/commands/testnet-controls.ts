import type { LinkConditions, SiteConditions, Testnet, TestnetSite } from '@intertie/sim-harness';
import { InvalidArgumentError, Option } from 'commander';
import { durationUpTo, names, share } from '../arguments/values.ts';
import { UsageError } from '../process/errors.ts';
import { INTERTIE } from '../process/own-programs.ts';
import { openTestnet, TESTNET_DIR_OPTION } from '../testnet/open.ts';
import { printStatus } from '../testnet/status.ts';
import type { CliCommand } from './command.ts';

const MAX_SLOWDOWN = 1_000;
const MAX_DELAY_MS = 60_000;
const MAX_SKEW_MS = 3_650 * 86_400_000;

interface Options {
  from?: string[];
  reset?: boolean;
  delay?: number;
  factor?: number;
  fail?: number;
  corrupt?: number;
  ahead?: number;
  behind?: number;
}

type Action = (testnet: Testnet, sites: TestnetSite[], options: Options) => unknown;

function factor(text: string): number {
  if (Number(text) >= 1 && Number(text) <= MAX_SLOWDOWN) return Number(text);
  throw new InvalidArgumentError(`Give a number from 1 to ${MAX_SLOWDOWN}.`);
}

function imposeOnSites(testnet: Testnet, sites: TestnetSite[], set: Partial<SiteConditions>): void {
  for (const { name } of sites) testnet.impose({ kind: 'site', site: name, set });
}

function imposeOnLinks(
  testnet: Testnet,
  sites: TestnetSite[],
  from: string[] | undefined,
  set: Partial<LinkConditions>,
): void {
  const these = sites.map(({ name }) => name);
  const those = from?.map((name) => testnet.site(name).name) ?? testnet.othersThan(these);
  if (those.length === 0 || those.some((name) => these.includes(name)))
    throw new UsageError('A link has two sides. Name some sites first, and others with --from.');
  testnet.impose({ kind: 'links', these, those, set });
}

export function addTestnetControls(parent: CliCommand): void {
  /** Each control acts on sites such as "b", "b,c" or "b c", and then shows the testnet. */
  const control = (usage: string, description: string, examples: string[], act: Action): CliCommand =>
    parent
      .command(usage)
      .description(description)
      .examples(...examples.map((example) => `testnet ${example} --dir net`))
      .option(...TESTNET_DIR_OPTION)
      .jsonOption()
      .action(async (given: string[], options, command) => {
        const testnet = await openTestnet(command);
        const chosen = new Set(given.flatMap((word) => word.split(',')).filter(Boolean));
        if (given.length > 0 && chosen.size === 0) throw new UsageError('Name a site, such as b.');
        const sites = [...chosen].map((name) => testnet.site(name));
        await act(testnet, sites, options);
        await printStatus(testnet, options.json);
      });

  control(
    'kill <sites...>',
    "Kill a site's daemon, as kill -9 does. Its tasks go on.",
    ['kill b'],
    (_testnet, sites) => Promise.all(sites.map((site) => site.stop('SIGKILL'))),
  );

  control(
    'restart <sites...>',
    "Start a site's daemon again. One that runs is stopped first.",
    ['restart b'],
    (_testnet, sites) => Promise.all(sites.map((site) => site.stop().then(() => site.start(INTERTIE)))),
  );

  control(
    'pause <sites...>',
    "Freeze a site's daemon, with its connections open. Its tasks go on.",
    ['pause b'],
    (_testnet, sites) => Promise.all(sites.map((site) => site.pause())),
  );

  control('resume <sites...>', 'Let a paused daemon go on.', ['resume b'], (_testnet, sites) => {
    for (const site of sites) site.resume();
  });

  control(
    'partition <sites...>',
    'Cut sites off from the others, both ways. Nothing arrives and nothing is reset, as when a cable is pulled.',
    ['partition b', 'partition a,b --from c --reset'],
    (testnet, sites, { from, reset }) =>
      imposeOnLinks(testnet, sites, from, { cut: reset ? 'reset' : 'silent' }),
  )
    .option('--from <sites>', 'cut only the links to these sites', names)
    .option('--reset', 'reset their connections instead, so that both ends know at once');

  control(
    'slow <sites...>',
    "Slow a site's tasks, or its links.",
    ['slow b --factor 3', 'slow b --delay 50ms --from a'],
    (testnet, sites, { delay, factor, from }) => {
      if (delay === undefined && (factor === undefined || from))
        throw new UsageError('Give --factor for slow tasks, or --delay for slow links.');
      if (delay !== undefined) imposeOnLinks(testnet, sites, from, { delayMs: delay });
      if (factor !== undefined) imposeOnSites(testnet, sites, { slowdown: factor });
    },
  )
    .option('--factor <number>', 'make new tasks at the sites take this many times as long', factor)
    .option(
      '--delay <duration>',
      "delay the sites' traffic by this much",
      durationUpTo(MAX_DELAY_MS, 'a minute'),
    )
    .option('--from <sites>', 'delay only the links to these sites', names);

  control(
    'faulty <sites...>',
    'Make a site fail or corrupt the tasks that start there. With no option it fails them all.',
    ['faulty b', 'faulty b --fail 20% --corrupt 10%'],
    (testnet, sites, { corrupt, fail = corrupt === undefined ? 1 : 0 }) =>
      imposeOnSites(testnet, sites, { failing: fail, corrupting: corrupt ?? 0 }),
  )
    .option('--fail <share>', 'the share of tasks that exit with 1 at once, as with a missing mount', share)
    .option('--corrupt <share>', 'the share of tasks that get noise in their stdout and their files', share);

  const skew = durationUpTo(MAX_SKEW_MS, 'ten years');
  control(
    'skew <sites...>',
    "Step the wall clock of a site's daemon.",
    ['skew b --ahead 1h'],
    (testnet, sites, { ahead, behind }) => {
      const skewMs = behind === undefined ? ahead : -behind;
      if (skewMs === undefined) throw new UsageError('Give --ahead or --behind.');
      imposeOnSites(testnet, sites, { skewMs });
    },
  )
    .option('--ahead <duration>', "set the clock ahead of the machine's by this much", skew)
    .addOption(
      new Option('--behind <duration>', "set the clock behind the machine's by this much")
        .argParser(skew)
        .conflicts('ahead'),
    );

  control(
    'heal [sites...]',
    'Undo partition, slow, faulty and skew. With no site, it undoes them everywhere.',
    ['heal b', 'heal'],
    (testnet, sites) => testnet.heal(sites.length > 0 ? sites.map(({ name }) => name) : undefined),
  );
}
