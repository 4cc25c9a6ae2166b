// `intertie sbatch` against the real sbatch, for jobs that run at home.
import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { until } from '../../scripts/support/until.ts';
import { SbatchSession } from '../support/sbatch-session.ts';

// Pipes and sockets are left out, since slurmd leaks some into jobs that start at the same moment.
const SHOW = `#!/usr/bin/perl
#SBATCH -o log
open(my $environ, '<', '/proc/self/environ'); local $/ = "\\0";
print map { "$_\\n" } grep { !/^(SLURM_(JOB_?ID|TASK_PID|\\w*NODELIST|TOPOLOGY_ADDR)|SLURMD_NODENAME|HOSTNAME)=/ } <$environ>;
print join('|', @ARGV), "\\n", umask, "\\n", $0 =~ s/.*job\\d+//r, "\\n";
print \`grep -h 'SigIgn\\\\|SigBlk\\\\|open files' /proc/$$/status /proc/$$/limits; find /proc/$$/fd -type l ! -lname 'pipe:*' ! -lname 'socket:*' -printf '%f '; readlink /proc/$$/fd/0; cat $0\`;
# Quotes ' " \\ $HOME \`, and bytes that are not UTF-8: \xe9 \x81\x88 \x01\x7f`;

const AWKWARD_SHELL = `module() { echo "it's $1"; }; export -f module; umask 027; ulimit -Sn 500
export BASH_ENV=/nowhere/\\$\\(echo\\ sourced\\ \\>\\&2\\) LINES_IN=$'a\\n\\'b\\n' EMPTY= IFS=x PS1=p OPTIND=7 LC_ALL=C.UTF-8`;

describe.runIf(inject('slurm'))('intertie sbatch', () => {
  let session: SbatchSession;
  beforeAll(async () => {
    session = await new SbatchSession().up();
  });
  afterAll(() => session?.down());

  const masked = (result) =>
    JSON.parse(JSON.stringify(result).replace(/(?<=job |Job |")\d+(?=\\n| )/g, 'ID'));

  /** Runs the line with each command in the place of SBATCH, in the same directory. */
  async function compare(files, line, ours = 'intertie sbatch') {
    const dir = session.newDirectory(files);
    const real = await session.run(
      dir,
      line.replaceAll('SBATCH ', '/usr/bin/sbatch ').replaceAll('#/usr/bin/sbatch', '#SBATCH'),
    );
    const wrapped = await session.run(dir, line.replace(/(?<!#)SBATCH /g, `${ours} `));
    expect(masked(wrapped)).toEqual(masked({ ...real, stderr: real.stderr.replaceAll('/usr/bin/', '') }));
    return { dir, ...wrapped };
  }

  /** sbatch --wait asks only every few seconds. */
  const untilEnded = (call) =>
    `id=$(${call}) || exit; while [ "$(squeue -hj "$id")" ]; do sleep 0.2; done; squeue -h -t all -j "$id" -O name,state,exit_code`;

  test.concurrent.for(['intertie sbatch', 'sbatch', './link/sbatch'])(
    'as `%s` gives the script its own bytes, arguments, limits and environment',
    async (ours) => {
      const install = `PATH=${session.installed}/bin:$PWD/link:$PATH; mkdir -p link; ln -sf ${session.installed}/intertie.js link/sbatch`;
      const call = untilEnded(`SBATCH --parsable 'my job.pl' '' "a 'b'" $'c\\nd' --help`);
      const line = `${install}; ${AWKWARD_SHELL}\n${call}; grep -av ^_= log; echo "$id" >id`;
      const { dir, stdout } = await compare({ 'my job.pl': Buffer.from(SHOW, 'latin1') }, line, ours);
      expect(stdout).toMatch(
        /^my job.pl +COMPLETED.*BASH_FUNC_module%%=.*\n\/slurm_script\n.*open files +500 /s,
      );
      expect(session.submission(session.read(dir, 'id'))).toEqual(
        expect.not.objectContaining({ keptHome: expect.anything() }),
      );
      expect(session.submission(session.read(dir, 'id'))?.name).toBe('my job.pl');
    },
  );

  test.concurrent.for([
    ['a script on stdin', `${untilEnded('SBATCH --pars <job.sh')}; cat *.log`],
    ['--wrap', `${untilEnded(`SBATCH --parsable -o %x.log --wrap='cat "$0"; exit 3'`)}; cat wrap.log`],
    ['a name from a variable', `${untilEnded('SBATCH_JOB_NAME=v SBATCH --parsable job.sh')}; cat v.log`],
    ['a pipe for a script', `${untilEnded('SBATCH --parsable -J p <(cat job.sh) a')}; cat p.log`],
    [
      'bytes that are not UTF-8',
      `${untilEnded(`X=$'\\xe9' SBATCH --parsable job.sh $'\\xff'`)}; cat job.sh.log`,
    ],
    ['a namesake under --chdir', `${untilEnded('SBATCH --parsable -D sub job.sh')}; cat sub/other.log`],
    ['--wait and --quiet', `SBATCH -QW --wrap 'exit 7' -o /dev/null`],
    [
      'a signal while it waits',
      `SBATCH -WH job.sh >out & until [ -s out ]; do sleep 0.1; done; kill $!; wait $! 2>/dev/null; echo $?; rm out`,
    ],
    ['--help and --version', 'SBATCH --help; SBATCH -V'],
    ['--test-only', `SBATCH --test-only job.sh 2>&1 | cut -d ' ' -f 1,2,4`],
    [
      'bad options',
      'SBATCH --bogus job.sh; SBATCH --n job.sh; SBATCH -p none job.sh; SBATCH -Q -v job.sh; SBATCH -c',
    ],
    [
      'bad scripts',
      'for name in dos bare empty missing sub directive; do SBATCH $name; echo $?; done; SBATCH </dev/null; SBATCH <dos',
    ],
    ['another cluster', 'SBATCH -M other job.sh'],
  ])('does as sbatch does with %s', async ([, line]) => {
    const files = {
      'job.sh':
        '#!/bin/bash\n\n  # A comment\n#SBATCH --out=%x.log # why\necho "$SLURM_JOB_NAME $X $*"\n#SBATCH -J late\n',
      'sub/job.sh': '#!/bin/sh\n#SBATCH -o other.log\necho other\n',
      dos: '#!/bin/sh\r\necho\r\n',
      bare: 'echo\n',
      empty: '',
      directive: '#!/bin/sh\n#SBATCH -J "a\n',
    };
    const { stdout, stderr, code } = await compare(files, line);
    expect(stdout + stderr + code).not.toBe('0');
    expect(stderr).not.toContain('cat:');
  });

  test.concurrent('runs the script as it was, though it and the records are gone, and lets signals reach it', async () => {
    const dir = session.newDirectory({
      'job.sh': `#!/bin/bash\ntrap 'echo signalled; exit' USR1; touch ready; while :; do sleep 0.1; done`,
    });
    const { stdout: id } = await session.run(dir, 'intertie sbatch --parsable -H -o log job.sh');
    const command = await session.run(dir, `realpath "$(squeue -hj ${id.trim()} -o %o)"`);
    expect(command.stdout).toBe(`${dir}/job.sh\n`);
    session.state.removeSubmission(session.submission(id)?.id ?? '');
    const signal = `until [ -e ready ]; do sleep 0.1; done; scancel -b -s USR1 ${id}`;
    await session.run(dir, `echo changed >job.sh; scontrol release ${id}${signal}`);
    await until(() => session.read(dir, 'log') === 'signalled\n');
    expect(readdirSync(dir).sort()).toEqual(['job.sh', 'log', 'ready']);
  });

  test.concurrent.for([
    ['-N 2 plain.sh', 'several-nodes'],
    ['-n 1 : -n 1 plain.sh', 'heterogeneous'],
    ['--export=NONE plain.sh', 'login-environment'],
    ['--input=plain.sh plain.sh', 'home-option'],
    ['own-path.sh', 'asks-about-itself'],
  ])('submits `%s` as it is, and records why', async ([words, kind]) => {
    const files = {
      'plain.sh': '#!/bin/sh\n',
      'own-path.sh': '#!/bin/sh\nscontrol show job $SLURM_JOB_ID\n',
    };
    const dir = session.newDirectory(files);
    const { stdout: id } = await session.run(dir, `intertie sbatch --parsable -H ${words}`);
    expect(session.submission(id)?.keptHome?.kind).toBe(kind);
    const script = await session.run(dir, `scontrol write batch_script ${id.trim()} -`);
    expect(script.stdout).toBe(files[words.split(' ').at(-1)]);
  });

  test.concurrent.for([
    ['no gateway', 'INTERTIE_URL= intertie sbatch'],
    ['no `allow`', 'HOME=$PWD intertie sbatch'],
    [
      'records that cannot be written',
      'cp --parents -rt . ~/.local/state/*/*/allowed.json; HOME=$PWD$HOME; touch ~/.local/state/intertie/slurm/clusters; intertie sbatch',
    ],
    ['no Node.js', 'PATH=INSTALLED/bin:$PWD/old:/usr/bin:/bin sbatch'],
    ['a job around it', 'SLURM_JOB_ID=1 PATH=INSTALLED/bin:$PATH sbatch'],
  ])('is plain sbatch with %s', async ([, command]) => {
    const dir = session.newDirectory({ 'job.sh': '#!/bin/sh\n', 'old/node': '#!/bin/sh\necho v12.0.0\n' });
    const line = `${command.replace('INSTALLED', session.installed)} --parsable -H <job.sh`;
    const { stdout: id, stderr } = await session.run(dir, line);
    expect([stderr, session.submission(id)]).toEqual(['', undefined]);
    expect((await session.run(dir, `scontrol write batch_script ${id.trim()} -`)).stdout).toBe('#!/bin/sh\n');
  });
});
