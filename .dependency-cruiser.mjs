// Which code may import which, imports of types included. docs/architecture.md says what each part is for.

/** Each package, and those that it may import. */
const PACKAGES = {
  protocol: [],
  common: ['protocol'],
  core: ['protocol'],
  api: ['protocol', 'common'],
  files: ['protocol', 'common', 'core'],
  execution: ['protocol', 'common', 'core', 'files'],
  daemon: ['protocol', 'common', 'core', 'api', 'files', 'execution'],
  'sim-harness': ['protocol', 'common', 'core', 'api'],
  conformance: ['protocol'],
  dashboard: ['api'],
  cli: ['protocol', 'common', 'core', 'api', 'files', 'execution', 'daemon', 'sim-harness', 'conformance'],
};

/**
 * The folders of a package, lowest first. A folder imports only those before it, and never the files at the top of
 * its package, which connect the folders.
 */
const LAYERS = {
  core: [
    'util',
    'resources',
    'backend',
    'context',
    'prediction',
    'jobs',
    'job-inputs',
    'reputation',
    'node-ratings',
    'local-scheduling',
    'batch-scheduling',
    'membership',
    'sharing',
    'sites',
    'links',
    'joining',
    'attempts',
    'audit',
    'matching',
    'estimates',
    'handoff',
    'placement',
    'recovery',
    'submission',
    'modular',
    'retention',
    'administration',
    'travel',
    'queries',
    'gateway',
  ],

  files: ['io', 'space', 'blobs', 'outputs', 'trees', 'cache', 'transfer'],

  execution: [
    'spool',
    'scripts',
    'tracing',
    'inputs',
    'runtime',
    'system',
    'attempt',
    'backend',
    'local',
    'pool',
    'batch',
  ],

  daemon: [
    'util',
    'config',
    'store',
    'engine',
    'network',
    'monitoring',
    'users',
    'uploads',
    'jobs',
    'travel',
    'retention',
    'peers',
    'site',
    'audit',
    'backup',
    'dashboard',
    'events',
    'http',
    'startup',
    'worker',
  ],

  'sim-harness': [
    'util',
    'world',
    'checker',
    'traces',
    'scenario',
    'replay',
    'baselines',
    'federation',
    'policies',
    'report',
    'faults',
    'testnet',
    'fault-injection',
    'chaos',
  ],

  cli: [
    'process',
    'terminal',
    'arguments',
    'gateway',
    'views',
    'files',
    'programs',
    'trees',
    'software',
    'images',
    'environments',
    'sbatch',
    'table',
    'placeholders',
    'job',
    'check',
    'submit',
    'monitor',
    'travel',
    'doctor',
    'conformance',
    'sim',
    'testnet',
    'commands',
  ],

  'core/travel': ['reasons', 'rules', 'submission', 'snapshot', 'check', 'delivery', 'reports', 'agent'],

  'cli/travel': [
    'state',
    'slurm',
    'allow',
    'system',
    'snapshot',
    'check',
    'delivery',
    'submission',
    'copy',
    'explain',
    'agent',
  ],
};

/** `name` is a package, or a package and one of its folders. */
const source = (name) => `^packages/${name.replace(/\/|$/, '/src/').replace(/\/?$/, '/')}`;
const anyOf = (names) => `(${names.join('|')})`;

function packageRule([name, allowed]) {
  return {
    name: `imports-of-${name}`,
    comment: `${name} may import only these packages, each through its index: ${allowed.join(', ') || 'none'}.`,
    // library.ts names one file by its path, for the sake of the published types.
    from: { path: source(name), pathNot: '/library\\.ts$' },
    to: { path: '^packages/', pathNot: [`^packages/${name}/`, `${source(anyOf(allowed))}index\\.ts$`] },
  };
}

function layerRules([name, folders]) {
  const rules = folders.map((folder, at) => ({
    name: `layers-of-${name}`,
    comment: `${folder} may import only the folders before it in LAYERS.`,
    from: { path: `${source(name)}${folder}/` },
    to: { path: source(name), pathNot: `${source(name)}${anyOf(folders.slice(0, at + 1))}/` },
  }));
  const unlisted = {
    name: `unlisted-folder-of-${name}`,
    comment: 'Give the folder its place in LAYERS.',
    from: { path: `${source(name)}[^/]+/`, pathNot: `${source(name)}${anyOf(folders)}/` },
    to: {},
  };
  return [...rules, unlisted];
}

const RULES = [
  ...Object.entries(PACKAGES).map(packageRule),
  ...Object.entries(LAYERS).flatMap(layerRules),
  { name: 'no-cycles', from: {}, to: { circular: true } },
  { name: 'unresolved', from: {}, to: { couldNotResolve: true } },
];

export default {
  forbidden: RULES.map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: 'node_modules',
    exclude: '\\.test\\.ts$|/testing/',
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
    skipAnalysisNotInRules: true,
  },
};
