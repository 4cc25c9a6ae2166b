import { describe, expect, test } from 'vitest';
import { BatchScript } from './batch-script.ts';

const MiB = 2 ** 20;
const read = (text) => BatchScript.read({ given: 'job', text, file: { path: 'job' } }, {});
const directives = (lines) => read(`#!/bin/bash\n${lines}\n`);
const array = (range, concurrency) => ({ array: { indices: [range], concurrency } });

describe('the directives of PBS and Grid Engine', () => {
  test.each([
    ['#PBS -N fit -J 1-9:2', { name: 'fit', ...array([1, 9, 2]) }],
    ['#PBS -t 0-3%2', array([0, 3, 1], 2)],
    ['#PBS -l walltime=90', { timeLimitMs: 90_000 }],
    ['#PBS -lwalltime=26:00:00,mem=1048576', { timeLimitMs: 26 * 3_600_000, memoryBytes: MiB }],
    ['#PBS -l nodes=2:ppn=3:gpus=1,mem=4gb', { cpus: 6, gpus: 2, memoryBytes: 4096 * MiB }],
    ['#PBS -l nodes=1:ppn=2\n#PBS -l pmem=100mb', { cpus: 2, memoryBytes: 200 * MiB }],
    ['#PBS -l select=2:ncpus=4:mpiprocs=2:mem=1gb:ngpus=1', { cpus: 8, gpus: 2, memoryBytes: 2048 * MiB }],
    ['#PBS -v A=1\n#PBS -v "B=2, C=3" -r n', { env: ['A=1', 'B=2', 'C=3'], atMostOnce: true }],
    ['#PBS -W depend=afterok:12.server:13,afterany:14[].a.org', { after: ['12', '13'], afterAny: ['14'] }],
    ['#$ -cwd -N fit -t 1-10:3 -tc 2', { name: 'fit', ...array([1, 10, 3], 2) }],
    [
      '#$ -pe smp 4-8 -l h_vmem=2G,mem_free=1G,h_rt=:2:',
      { cpus: 4, memoryBytes: 8192 * MiB, timeLimitMs: 120_000 },
    ],
    ['#$ -hold_jid 3,4 -l gpu=2 -v A=1', { afterAny: ['3', '4'], gpus: 2, env: ['A=1'] }],
    ['set -e\n#$ -t 1-3', array([1, 3, 1])],
    ['#$HOME/run -t 1-3\n#PBS script\ncat <<E\n#$ -t 1-3\nE', { array: undefined }],
    ['#PBS -N pbs -l nodes=1:ppn=8,walltime=60\n#SBATCH -c 2', { name: 'pbs', cpus: 2, timeLimitMs: 60_000 }],
    ['#PBS -J 1-3\n#SBATCH --ignore-pbs', { array: undefined }],
  ])('%s', (lines, expected) => {
    const { options } = directives(lines);
    for (const [key, value] of Object.entries(expected)) expect(options[key], key).toEqual(value);
  });

  test.each([
    ['#PBS -o logs/ -j oe -J 1-2', { stdout: 'logs/job.o{job}.{index}' }],
    ['#PBS -o host:out.^array_index^ -J 1-2', { stdout: 'out.{index}', stderr: 'job.e{job}.{index}' }],
    ['#$ -j y -t 1-2 -o $JOB_NAME-$TASK_ID.100%', { stdout: 'job-{index}.100%' }],
  ])('the logs of %s', (lines, files) => {
    expect(directives(lines).launcherFor([[1, 2, 1]]).logFiles).toEqual(files);
  });

  test.each([
    ['#PBS -q long -l place=scatter,select=1:arch=x', /only one site: #PBS -q, -l place, -l arch\.$/],
    ['#$ -q long -l arch=x', /only one site: #\$ -q, -l arch\.$/],
    ['#PBS -X -n', /only one site: #PBS -X, -n\.$/],
    ['#$ -jc long', /only one site: #\$ -jc\.$/],
    ['#PBS -V', /as in #INTERTIE --env A\.$/],
    ['#SBATCH -t 1\n#$ -t 1-3', /line 3: #\$ lines are for Grid Engine, and are ignored/],
    ['#SBATCH -t 1\n#BSUB -n 4', /line 3: #BSUB lines are for LSF, and are ignored/],
    ['date\n#PBS -J 1-3', /line 3: This #PBS line.* is ignored/],
  ])('%s gets a notice', (lines, notice) => {
    expect(directives(lines).notices).toEqual([expect.stringMatching(notice)]);
  });

  test.each([
    ['#PBS -h', /#PBS -h is not supported/],
    ['#PBS -W stagein=a@b:c', /-W stagein is not supported/],
    ['#PBS -l select=1:ncpus=2+2:ncpus=1', /one kind of node/],
    ['#PBS -l walltime=soon', /#PBS -l walltime=soon cannot be used/],
    ['#PBS -J a-b', /#PBS -J a-b cannot be used/],
    ['#PBS -W depend=afternotok:3', /afternotok is not supported/],
    ['#$ -hold_jid align', /#\$ -hold_jid align cannot be used/],
    ['#$ -wd /elsewhere', /submit from that directory/],
    ['#$ -bogus', /-bogus is not an option/],
    ['#$ -pe smp', /lacks a value/],
    ['#BSUB -J "a[1-3]"', /#BSUB lines are for LSF, and are not supported/],
    ['# @ job_type = serial', /LoadLeveler/],
  ])('%s is refused', (lines, message) => {
    expect(() => directives(lines)).toThrow(message);
    expect(() => directives(lines)).toThrow(/^job, line 2: /);
  });
});

test.each([
  ['executable = fit\narguments = $(Process)\nQueue 3\n', /line 3: This is an HTCondor submit file/],
  ['JOB A a.sub\nJOB B b.sub\nPARENT A CHILD B\n', /line 1: This is an HTCondor DAG/],
  ['#!/bin/bash -l -e\n', /line 1: .*as one argument/],
  ['#!/usr/bin/env bash -l\n', /line 1: .*env -S bash -l/],
])('%j is refused', (text, message) => expect(() => read(text)).toThrow(message));

test.each([
  ['#!/bin/bash', ''],
  ['#!/bin/bash -noprofile', ''],
  ['#!/usr/bin/perl -l', ''],
  ['#!/bin/bash -login', '/bin/bash'],
  ['#! /bin/bash --login \r', '/bin/bash'],
  ['#!/bin/bash -xle', '/bin/bash -xe'],
  ['#!/usr/bin/env -S A=1 bash -l -e', '/usr/bin/env A=1 bash -e'],
  ['#!/bin/sh\n#$ -S /bin/bash', '/bin/bash'],
  ['#PBS -N x', '/bin/bash'],
])('%j is started by %j', (text, command) => {
  expect(read(`${text}\n`).interpreter.command.join(' ')).toBe(command);
});
