import { expect, test } from 'vitest';
import { tagsOf } from './allocation.ts';
import { whyKeptHome } from './kept-home.ts';
import { sentVariables } from './sent-variables.ts';
import { SRUN_SIGN_DIR, slurmUseOf } from './slurm-use.ts';

const holdsSecret = (text) => text.includes('://ada:pw@');
const sent = (env, choices = {}) => sentVariables(env, choices, holdsSecret);

test.for([
  [
    { nodes: '1-4', array: '1-9%2', export: 'ALL,A=1', 'mail-type': 'END' },
    '# Watch it with squeue.',
    undefined,
  ],
  [{ nodes: '10' }, '', 'several-nodes'],
  [{ export: 'A=1' }, '', 'login-environment'],
  [{ export: 'ALL,A="1,2"' }, '', 'home-option'],
  [{ container: 'bundle' }, '', 'home-option'],
  [{}, '#DW jobdw capacity=1GB', 'home-option'],
  [{}, '#PBS -l nodes=2', 'not-understood'],
  [{ 'ignore-pbs': '' }, '#PBS -l nodes=2', undefined],
  [{}, 'cd $(dirname $(squeue -hj $SLURM_JOB_ID -o %o))', 'asks-about-itself'],
  [{}, 'x'.repeat(2 ** 20), 'large-submission'],
] as const)('a job with the options %j is wrapped or not (%#)', ([options, line, kind]) => {
  expect(whyKeptHome(`#!/bin/sh\n${line}\n`, { options, env: {} })?.kind).toBe(kind);
});

test.for([
  'MAX_TOKENS',
  'hf_token',
  'PGPASSWORD',
  'MYSQL_PWD',
  'OPENAI_API_KEY',
  'AWS_SECRET_ACCESS_KEY',
  'GITHUB_PAT',
])('%s keeps a job at home until its user decides', (name) => {
  const env = { [name]: '5' };
  expect(sent(env)).toEqual({ kind: 'secret-variable', subject: name });
  expect(sent(env, { [name]: 'send' })).toHaveProperty('env', env);
  expect(sent(env, { [name]: 'omit' })).toHaveProperty('env', {});
});

test("ordinary variables are sent, and a session's are withheld", () => {
  const names = [
    'PWD',
    'OLDPWD',
    'PATH',
    'TOKENIZERS_PARALLELISM',
    'GIT_AUTHOR_NAME',
    'KEYTIMEOUT',
    'BASH_FUNC_key%%',
  ];
  const env = Object.fromEntries(names.map((name) => [name, 'x']));
  expect(sent({ ...env, SSH_AUTH_SOCK: '/tmp/s', SLURM_JWT: 'j', KRB5CCNAME: 'k' })).toHaveProperty(
    'env',
    env,
  );
});

test('a secret is found by its value too, and our own token never leaves', () => {
  expect(sent({ https_proxy: 'http://ada:pw@proxy' })).toMatchObject({ subject: 'https_proxy' });
  const INTERTIE_TOKEN = 'a-token-of-our-own';
  expect(sent({ INTERTIE_TOKEN }, { INTERTIE_TOKEN: 'send' })).toHaveProperty('env', {});
  for (const choices of [{}, { HEADER: 'send' }])
    expect(sent({ INTERTIE_TOKEN, HEADER: `is ${INTERTIE_TOKEN}` }, choices)).toMatchObject({
      subject: 'HEADER',
    });
});

test.for([
  [{ Features: '(null)', TresPerNode: 'gres:gpu:2', TresPerTask: 'cpu=4' }, {}, []],
  [{ Features: 'avx2&big', Licenses: 'matlab:2', TresPerJob: 'gres/gpu:a100=1' }, {}, ['avx2', 'a100']],
  [{ Features: 'avx2|big' }, {}, { kind: 'unmapped-option', subject: 'constraint=avx2|big' }],
  [{ TresPerNode: 'gres:lscratch:10' }, {}, { kind: 'unmapped-option', subject: 'gres=lscratch' }],
  [{ Reservation: 'course' }, {}, { kind: 'unmapped-option', subject: 'reservation=course' }],
  [{}, { TaskProlog: '/etc/slurm/prolog' }, { kind: 'unmapped-option', subject: 'task-prolog' }],
] as const)('a job with %j needs the tags that its site names', ([fields, config, expected]) => {
  const optionTags = {
    'constraint=avx2': ['avx2'],
    'constraint=big': [],
    'licenses=matlab': [],
    'gres=gpu:a100': ['a100'],
  };
  expect(tagsOf({ task: { fields }, config } as never, { optionTags } as never)).toEqual(expected);
});

test.for([
  ['missed', `${SRUN_SIGN_DIR}/--pty`, { kind: 'srun-differs', subject: '--pty' }],
  ['executed', '/opt/slurm/bin/sbatch', { kind: 'slurm-command', subject: 'sbatch' }],
  ['found', '/usr/bin/sbatch', undefined],
  ['executed', '/usr/bin/srun', undefined],
] as const)('a copy that %s %s may have needed Slurm', ([kind, path, reason]) => {
  expect(slurmUseOf([{ kind, path, followsLink: true }])).toEqual(reason);
});
