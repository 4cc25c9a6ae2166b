// Decides which of a job's variables leave. Reading one leaves no trace, so none may be dropped on a guess.
import type { HomeReason } from '../reasons/home-reason.ts';
import type { TravelRules } from '../rules/travel-rules.ts';

/** These belong to a login session, or open a service that no copy can reach. docs/users/sbatch.md lists them. */
const WITHHELD = new RegExp(
  `^(${[
    ...['SSH_.*', 'KRB5CCNAME', 'SLURM_JWT', 'X509_USER_PROXY', 'GPG_AGENT_INFO', 'INTERTIE_TOKEN'],
    ...['XAUTHORITY', 'ICEAUTHORITY', 'DBUS_SESSION_BUS_ADDRESS', 'XDG_SESSION_COOKIE'],
    ...['VSCODE_.*', 'JUPYTERHUB_API_TOKEN', 'JPY_API_TOKEN'],
  ].join('|')})$`,
);

const SECRET_NAME =
  /SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|TOKENS?(?![A-Z])|(API|ACCESS|PRIVATE)KEY|(^|_)(KEYS?|PASS|AUTH|PAT|JWT|COOKIE|DSN|WEBHOOK)(_|\d*$)|(?<!^OLD|^)PWD$/i;

/** Many a login has these. A palette may give a colour to files called "passwd", and the keys are no secrets. */
const HARMLESS = new Set(['LS_COLORS', 'STARSHIP_SESSION_KEY', 'KITTY_PUBLIC_KEY']);

/** A shorter value may turn up elsewhere by chance. */
const MIN_SECRET_CHARS = 12;

export interface SentVariables {
  env: Record<string, string>;
  /** Whether a text repeats the value of a secret variable that stays behind. */
  repeatsSecret(text: string): boolean;
}

/** `holdsSecret` tells whether a value has a password, a token or a key in it. */
export function sentVariables(
  all: Record<string, string>,
  choices: TravelRules['variables'],
  holdsSecret: (text: string) => boolean,
): SentVariables | HomeReason {
  const isSent = (name: string): boolean =>
    name !== 'INTERTIE_TOKEN' &&
    (choices[name] === 'send' || (choices[name] !== 'omit' && !WITHHELD.test(name)));
  // An exported function is code, whatever it is called.
  const looksSecret = (name: string, value: string): boolean =>
    !HARMLESS.has(name) &&
    ((value !== '' && SECRET_NAME.test(name) && !name.startsWith('BASH_FUNC_')) || holdsSecret(value));
  const secrets = Object.entries(all).flatMap(([name, value]) =>
    !isSent(name) && value.length >= MIN_SECRET_CHARS && !value.startsWith('/') && looksSecret(name, value)
      ? value.trim()
      : [],
  );
  const repeatsSecret = (text: string): boolean => secrets.some((secret) => text.includes(secret));

  const sent = Object.entries(all).filter(([name]) => isSent(name));
  const ownToken = all.INTERTIE_TOKEN?.trim();
  const [doubtful] =
    sent.find(([name, value]) =>
      choices[name] === 'send'
        ? ownToken && value.includes(ownToken)
        : looksSecret(name, value) || repeatsSecret(value),
    ) ?? [];
  if (doubtful !== undefined) return { kind: 'secret-variable', subject: doubtful };
  return { env: Object.fromEntries(sent), repeatsSecret };
}

/** The variables that --export=ALL,NAME=VALUE sets. */
export function exportedVariables(option = ''): Record<string, string> {
  const assignments = option.split(',').filter((item) => item.includes('='));
  return Object.fromEntries(assignments.map((item) => item.split(/=(.*)/s, 2)));
}
