import { execFileSync } from 'node:child_process';
import { fillIn } from '@intertie/protocol';
import { expect, test } from 'vitest';
import { keepAsText } from './keep-as-text.ts';

const AWKWARD = `-a  b; echo x $(id) \`id\` it's "q" \\ * {index} {n}\nnext`;

/** Rewrites the command, fills it in as a host does, and runs it. */
function run(words, text = AWKWARD, prefix = []) {
  const cells = [
    { column: 'x', text },
    { column: 'n', text: '2' },
  ];
  const values = {
    byName: new Map(cells.map(({ column, text }) => [column, [text]])),
    errorAt: (_, message) => new Error(message),
  };
  const filled = keepAsText(words, prefix, values).command.map((word) => fillIn(word, 7, { cells }));
  const [program, ...args] = [...prefix, ...filled];
  return execFileSync(program, args, { encoding: 'utf8' });
}

test.each([
  ['printf %s {x}', '@'],
  ['printf %s "<{x}>"', '<@>'],
  [`printf %s '<{x}>'{x}"'{x}'"`, `<@>@'@'`],
  ['v={x}; printf %s "$v{n}"', '@2'],
  [`printf %s "$(printf %s {x} '{x}')"`, '@@'],
  ['f() { printf %s {x} "$1"; }; set -- a; f b', '@b'],
  ['cat <<E\n"{x}"\nE', '"@"\n'],
  ['for v in {x}; do case {x} in {x}) printf %s "$v";; esac; done', '@'],
  [`export v={x}; sh -c 'printf %s "$v"'`, '@'],
  ['v=$(printf %s {x} | wc -l); eval printf %s $v', '1'],
  ['printf %s $(( {n} * 3 )) {x} {index}', '6@7'],
  ['printf %s {n}>&1 {{x}}', '2{x}'],
  [`env V={x} awk 'BEGIN { printf "%s", ENVIRON["V"] }'`, '@'],
])('in %j a cell arrives as text', (script, expected) => {
  for (const shell of ['sh', 'bash'])
    expect(run([shell, '-c', script])).toBe(expected.split('@').join(AWKWARD));
});

test.each([
  'bash -euo pipefail -c',
  'bash -o pipefail -ec --',
  'bash --norc -c -e',
  'env -i X=1 /bin/sh -c',
  'timeout 60 nice sh -ec',
])('the script after %j is found', (start) => {
  expect(run([...start.split(' '), 'printf %s {x}'])).toBe(AWKWARD);
});

test('a script keeps its own arguments, and an empty cell is an empty word', () => {
  expect(run(['sh', '-c', 'printf "%s|" "$0" $# "$@" {x} {n}', 'me', 'a', '{n}'], '')).toBe('me|2|a|2||2|');
});

test("an option after a script's name takes any cell", () => {
  expect(run(['echo', 'python3', 'fit.py', '-c', '{x}'], '(a)')).toBe('python3 fit.py -c (a)\n');
});

test("a file after sed's joined script takes any name", () => {
  expect(run(['echo', 'sed', '--expression=p', '{x}'], '(a)')).toBe('sed --expression=p (a)\n');
});

test.each([
  [['ls', '{x}.txt'], ['a', '-rf'], true],
  [['sh', '-c', 'ls "{x}"'], ['a', '--help'], true],
  [['ls', './{x}', '--hide={x}', '--', '{x}'], ['a', '-rf'], false],
  [['sh', '-c', 'v={x}; ls ./{x} -- {x} > {x}'], ['a', '-rf'], false],
  [['fit', '{x}'], ['1', '-1.5', '-'], false],
  [['fit', '{x}'], ['--fast', '', '--slow'], false],
])('in %j with the cells %j, a stray option is found: %s', (words, cells, isRefused) => {
  const check = () =>
    keepAsText(words, [], { byName: new Map([['x', cells]]), errorAt: (_, text) => new Error(text) });
  if (isRefused) expect(check).toThrow('for an option where {x} stands');
  else expect(check).not.toThrow();
});

test('a shell in the prefix counts too', () => {
  expect(run(['printf %s {x}'], AWKWARD, ['sh', '-c'])).toBe(AWKWARD);
});

test.each([
  ...[
    'eval echo {x}',
    'cmd="echo {x}"; eval "$cmd"',
    'export v={x}; sh -c "echo $v"',
    `sh -c 'echo {x}'`,
    'echo echo {x} | sh',
    'sh <<E\necho {x}\nE',
    `cat <<'E'\n{x}\nE`,
    'echo `echo {x}`',
    `echo \${unset:-{x}}`,
    `echo $'{x}'`,
    `awk 'BEGIN { print "{x}" }'`,
  ].map((script) => [['bash', '-c', script]]),
  [['perl', '-le', 'print "{x}"']],
  [['perl', '-l', '-eprint "{x}"']],
  [['env', '-S', 'echo {x}']],
])('%j takes a plain cell, and refuses one that would be code', (words) => {
  expect(run(words, 'S-1.fq')).toBe('S-1.fq\n');
  expect(() => run(words)).toThrow(/would read .* as code where \{x\} stands\. Give --env 'VALUE=\{x\}'/);
});

test.each(['echo $(( {x} ))', '[[ {x} -gt 1 ]]', 'a[{x}]=1'])('%j would evaluate a cell', (script) => {
  expect(() => run(['bash', '-c', script], 'a[$(id)]')).toThrow('as code');
});
