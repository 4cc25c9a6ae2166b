import { FORWARDING_MODES, type ForwardingRules, isAmong } from '../context/rules.ts';

type ForwardingPolicy = Pick<ForwardingRules, 'mode' | 'to'>;

/**
 * Where one user's jobs may go. The user's own entry overrides those of their groups. Among groups the strictest wins,
 * so that being added to a second group never lets confidential data out.
 */
export function forwardingPolicyOf(rules: ForwardingRules, user: string): ForwardingPolicy {
  if (rules.users.size + rules.groups.length === 0) return rules;
  const own = rules.users.get(user);
  const groups = rules.groups.filter(({ users }) => users.has(user));
  const strictest = FORWARDING_MODES.findLast((mode) => groups.some((group) => group.mode === mode));
  const [first, ...others] = [rules.to.only, ...(own?.to ? [own.to] : groups.map(({ to }) => to))].filter(
    (names) => names !== undefined,
  );
  const only = first?.filter((name) => others.every((names) => isAmong(names, name)));
  return { mode: own?.mode ?? strictest ?? rules.mode, to: { only, except: rules.to.except } };
}
