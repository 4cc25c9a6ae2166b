import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';

const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
const IS_ROOT = process.getuid() === 0;
const AS_ROOT = IS_ROOT ? [] : ['--user', '--map-root-user'];

/** Lets in only replies, and drops the rest without a word, as a campus firewall does. */
const FIREWALL = `nft 'add table inet wall;
  add chain inet wall input { type filter hook input priority 0; policy drop; };
  add rule inet wall input iif lo accept;
  add rule inet wall input ct state established,related accept;
  add rule inet wall input tcp flags syn counter'`;

async function shell([program, ...words], script) {
  return (await promisify(execFile)(program, [...words, 'sh', '-ec', script], { env })).stdout;
}

export function firewallProblem() {
  return shell(
    ['unshare', '--net', ...AS_ROOT],
    `ip link add lan type bridge; ip link add type veth; ${FIREWALL}`,
  ).then(
    () => undefined,
    ({ message, stderr }) =>
      `no firewall can be made (${stderr?.trim() || message}; apt install iproute2 nftables)`,
  );
}

/** A network namespace, which lasts until `close` or the end of this process. */
class Host {
  static async make(unshare, address) {
    const [program, ...words] = unshare;
    const holder = spawn(program, [...words, 'sh', '-c', 'ip link set lo up; echo; exec cat'], { env });
    await once(holder.stdout, 'data');
    const asUser = IS_ROOT ? [] : ['--user', '--preserve-credentials'];
    const enter = ['nsenter', '--target', String(holder.pid), '--net', ...asUser];
    return Object.assign(new Host(), { holder, enter, address });
  }

  shell(script) {
    return shell(this.enter, script);
  }

  /** How many connections the firewall has dropped. */
  async dropped() {
    return Number(/packets (\d+)/.exec(await this.shell('nft list table inet wall'))[1]);
  }

  close() {
    this.holder.stdin.end();
  }
}

/** A host that anyone can dial and `count` behind firewalls, on a network that reaches nothing else. */
export async function firewalledNetwork(count) {
  const open = await Host.make(['unshare', '--net', ...AS_ROOT], '10.0.0.1');
  await open.shell(
    `ip link add lan type bridge; ip address add ${open.address}/24 dev lan; ip link set lan up`,
  );
  const walled = [];
  for (let at = 2; at < 2 + count; at++) {
    const host = await Host.make([...open.enter, 'unshare', '--net'], `10.0.0.${at}`);
    await open.shell(
      `ip link add port${at} type veth peer name eth0 netns ${host.holder.pid}; ip link set port${at} master lan up`,
    );
    await host.shell(`ip address add ${host.address}/24 dev eth0; ip link set eth0 up; ${FIREWALL}`);
    walled.push(host);
  }
  return [open, ...walled];
}
