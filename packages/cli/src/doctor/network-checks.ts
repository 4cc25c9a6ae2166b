import type { PeerInfo, SiteInfo } from '@intertie/api';
import { type Finding, failed, ok, warning } from '@intertie/execution';
import { OUT_OF_DATE_EFFECT } from '../views/peer.ts';
import { suspensionOf } from '../views/suspension.ts';
import type { TestJobRunner } from './test-jobs.ts';

export function checkAddresses({ addresses }: SiteInfo): Finding {
  if (addresses.length === 0)
    return ok(
      'addresses',
      'It only dials out. A partner that does too is reached through a member that relays.',
    );
  const outward = addresses.filter((address) => !/^\/(ip4\/127\.|ip6\/::1\/)/.test(address));
  if (outward.length > 0)
    return ok('addresses', `Partners and workers are told to dial ${outward.join(' or ')}.`);
  const cure = 'Set network.listen or network.announce in intertie.toml, and open that port.';
  return warning('addresses', 'It listens only on loopback, so no other machine can dial it.', cure);
}

export function checkPartnerVersion({ name, outOfDate }: PeerInfo): Finding[] {
  if (!outOfDate) return [];
  const text = `It is out of date. ${OUT_OF_DATE_EFFECT}`;
  return [warning(`version of ${name}`, text, 'Ask its administrator to upgrade Intertie.')];
}

export async function checkPartner(
  jobs: TestJobRunner,
  peer: PeerInfo,
  { forwardsTo }: SiteInfo,
): Promise<Finding> {
  const { name, connected, standby, problem, addresses, takesGuests, draining, idleCpus } = peer;
  const check = `partner ${name}`;
  if (connected && !forwardsTo.includes(name))
    return ok(
      check,
      "It is connected. This site's forwarding rules keep your jobs from it, so no test job was sent.",
    );
  const suspension = suspensionOf(peer);
  if (suspension) return failed(check, suspension.text, suspension.cure);
  if (standby) return ok(check, 'It is on standby, so no test job was sent.');
  if (!connected) {
    const where = addresses.length > 0 ? `It is at ${addresses.join(' or ')}.` : 'It only dials out.';
    const cure = `Check that its daemon runs, and that one of you can dial the other or both reach a relay. ${where}`;
    return failed(check, `It is not connected${problem ? `: ${problem}` : ''}.`, cure);
  }
  if (peer.diskFull)
    return warning(
      check,
      'It is connected, but its disk has too little room for guests.',
      'Tell its administrator.',
    );
  if (!takesGuests || draining || !idleCpus)
    return ok(
      check,
      `It is connected. It ${takesGuests ? (draining ? 'is draining' : 'is full') : 'takes no guests'}, so no test job was sent.`,
    );
  const result = await jobs.run('echo here', { sites: [name] });
  if (result.kind === 'passed') return ok(check, 'It is connected, ran a test job, and sent back its log.');
  return warning(
    check,
    `A test job did not run there: ${result.why}.`,
    'Ask its administrator to run `intertie doctor`.',
  );
}
