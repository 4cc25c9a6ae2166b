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
  const untested = (why: string): Finding => ok(check, `${why}, so no test job was sent.`);
  if (connected && !forwardsTo.includes(name))
    return untested("It is connected. This site's forwarding rules keep your jobs from it");
  const suspension = suspensionOf(peer);
  if (suspension) return failed(check, suspension.text, suspension.cure);
  if (standby) return untested('It is on standby');
  if (!connected) {
    const where = addresses.length > 0 ? `It is at ${addresses.join(' or ')}.` : 'It only dials out.';
    const cure = `Check that its daemon runs, and that one of you can dial the other or both reach a relay. ${where}`;
    return failed(check, `It is not connected${problem ? `: ${problem}` : ''}.`, cure);
  }
  if (peer.diskFull) {
    const text = 'It is connected, but its disk has too little room for guests.';
    return warning(check, text, 'Tell its administrator.');
  }
  if (!takesGuests) return untested('It is connected. It takes no guests');
  if (draining) return untested('It is connected. It is draining');
  if (!idleCpus) return untested('It is connected. It is full');
  const result = await jobs.run('echo here', { sites: [name] });
  if (result.kind === 'passed') return ok(check, 'It is connected, ran a test job, and sent back its log.');
  const cure = 'Ask its administrator to run `intertie doctor`.';
  return warning(check, `A test job did not run there: ${result.why}.`, cure);
}
