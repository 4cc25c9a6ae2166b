import { setting } from '@intertie/common';
import {
  BACKENDS,
  backendKeys,
  DEFAULT_BACKEND,
  limitsSection,
  tagsSection,
  ticketsSection,
} from '@intertie/execution';
import { LIMITS, nameSchema } from '@intertie/protocol';
import * as z from 'zod';
import { apiSection, networkSection } from './network-sections.ts';
import { sharingSections } from './sharing.ts';
import { auditSection, quotaSection, retentionSection } from './storage-sections.ts';
import { travelSection } from './travel-section.ts';

const backendChoices = BACKENDS.map(({ kind, summary }) => `"${kind}" (${summary})`);
const backendKind = setting
  .oneOf(BACKENDS.map(({ kind }) => kind) as [string])
  .default(DEFAULT_BACKEND.kind)
  .describe(
    `What runs the tasks: ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(backendChoices)}.`,
  );

/** The back ends' sections are left out of the type `Config`, because each is read only by its own back end. */
const backendSections: object = Object.assign({}, ...BACKENDS.map(({ sections }) => sections));

const mtbf = setting
  .duration(60_000, 1_000 * LIMITS.durationMs)
  .optional()
  .meta({ defaultText: 'never fails' });

const reliabilitySection = z
  .strictObject({
    node_mtbf: mtbf.meta({
      description: 'The mean time between failures of one node, as its maker gives it.',
      example: '50000h',
    }),
    link_mtbf: mtbf.meta({
      description: "The mean time between outages of the site's link that are longer than a lease.",
      example: '90d',
    }),
    software_failures: setting
      .number(0, 1)
      .default(0)
      .meta({ description: "The share of attempts that the site's own software spoils.", example: 0.001 }),
  })
  .prefault({})
  .describe('What partners assume of this site until they have seen for themselves.');

/** This schema covers all of intertie.toml. The types in keys.ts say what each `.meta()` may hold. */
export const configSchema = z.strictObject({
  name: z.string('must be set, in quotes, as in name = "physics"').pipe(nameSchema).meta({
    description:
      'What partners call this site, and what its tasks see as INTERTIE_SITE. A partner that knows another site by this name adds `-2`.',
    form: 'up to 63 letters, digits and `_.+-`',
    defaultText: 'required',
  }),
  log_level: setting
    .oneOf(['debug', 'info', 'warn', 'error'])
    .default('info')
    .describe('The least severe messages that are logged: "debug", "info", "warn" or "error".'),
  network: networkSection,
  api: apiSection,
  backend: z.strictObject({ kind: backendKind, ...backendKeys.shape }).prefault({}),
  ...backendSections,
  tickets: ticketsSection,
  ...sharingSections,
  travel: travelSection,
  audit: auditSection,
  retention: retentionSection,
  quota: quotaSection,
  reliability: reliabilitySection,
  limits: limitsSection,
  tags: tagsSection,
});

export type Config = z.output<typeof configSchema>;
