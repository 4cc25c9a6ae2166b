// Finds the calls that reach for anything but the task's own sockets. The sandbox has a network of its own with only
// a loopback interface, and no socket of the host's in its files.
import { BlockList, isIPv6 } from 'node:net';
import { LRUCache } from 'lru-cache';
import type { Handler } from './file-calls.ts';
import type { Findings } from './findings.ts';
import { FILE } from './given-files.ts';
import { create } from './name-calls.ts';
import { stringOf } from './strace-text.ts';
import type { TracedCall } from './traced-call.ts';

const DNS_PORT = 53;
const MAX_DATAGRAM_SOCKETS = 10_000;
/** Netlink only asks the kernel about its interfaces, and AF_UNSPEC undoes a connection. */
const LOCAL_FAMILIES = ['AF_NETLINK', 'AF_UNSPEC'];

const THIS_MACHINE = new BlockList();
THIS_MACHINE.addSubnet('127.0.0.0', 8);
THIS_MACHINE.addAddress('0.0.0.0');
THIS_MACHINE.addRange('::', '::1', 'ipv6');

type Address =
  | { kind: 'inet'; text: string; port: number; isLocal: boolean }
  | { kind: 'unix'; text: string }
  | { kind: 'other'; text: string };

/** A datagram socket that is connected to a local port on which the task does not listen. */
interface Datagram {
  peer?: string;
  wasAskedItsName?: boolean;
}

export class Sockets {
  readonly #ownPorts = new Set<number>();
  /**
   * To sort its answers, getaddrinfo connects a blocking datagram socket, asks for its name, and sends nothing. Any other
   * use of such a socket may have sent by `write`, which is not traced.
   */
  readonly #datagrams = new LRUCache<string, Datagram>({
    max: MAX_DATAGRAM_SOCKETS,
    dispose: ({ peer, wasAskedItsName }) => {
      if (peer && !wasAskedItsName) this.findings.sideEffect('network', peer);
    },
  });

  readonly calls: Record<string, Handler> = {
    socket: (call) => {
      if (!call.error && call.has('SOCK_DGRAM') && !call.has('SOCK_NONBLOCK'))
        this.#datagrams.set(socketIn(call.result), {});
    },
    bind: (call) => {
      const [address] = addressesIn(call.arg(1));
      if (address?.kind === 'unix' && /^[^@]/.test(address.text))
        create(call, call.targetsOf(address.text, false), FILE);
      else if (address?.kind === 'inet' && !call.error) this.#ownPorts.add(address.port);
      else if (address?.kind === 'inet' && !address.isLocal)
        this.findings.sideEffect('network', address.text);
    },
    getsockname: (call) => {
      for (const address of addressesIn(call.arg(1)))
        if (address.kind === 'inet') this.#ownPorts.add(address.port);
      const datagram = this.#datagrams.get(socketIn(call.arg(0)));
      if (datagram?.peer) datagram.wasAskedItsName = true;
    },
    connect: (call) => {
      const datagram = call.error ? undefined : this.#datagrams.get(socketIn(call.arg(0)));
      for (const address of addressesIn(call.arg(1)).filter((each) => this.#isForeign(each, call)))
        if (datagram && address.kind === 'inet' && address.port !== DNS_PORT)
          this.#datagrams.set(socketIn(call.arg(0)), { peer: address.text });
        else this.#report(address);
    },
    sendto: (call) => this.#send(call, call.arg(4)),
    sendmsg: (call) => this.#send(call, call.arg(1)),
    sendmmsg: (call) => this.#send(call, call.arg(1)),
  };

  constructor(private readonly findings: Findings) {}

  /** Call at the end of the log. */
  finish(): void {
    this.#datagrams.clear();
  }

  #send(call: TracedCall, destinations: string): void {
    const addresses = addressesIn(destinations);
    const peer = addresses.length === 0 ? this.#datagrams.get(socketIn(call.arg(0)))?.peer : undefined;
    if (peer) this.findings.sideEffect('network', peer);
    for (const address of addresses) if (this.#isForeign(address, call)) this.#report(address);
  }

  /** A Unix socket that answers, or is busy, can only be the task's. */
  #isForeign(address: Address, { error }: TracedCall): boolean {
    if (address.kind === 'inet') return !address.isLocal || !this.#ownPorts.has(address.port);
    if (address.kind === 'unix') return error !== undefined && !/^(EAGAIN|EINTR|ERESTART)/.test(error);
    return !LOCAL_FAMILIES.includes(address.text);
  }

  #report({ kind, text }: Address): void {
    this.findings.sideEffect(kind === 'unix' ? 'socket' : 'network', text);
  }
}

/** "3<socket:[1234]>" gives the part that is the same in every process. */
function socketIn(descriptor: string): string {
  return descriptor.slice(descriptor.indexOf('<'));
}

/** Data is blanked first, since it may look like an address. */
function addressesIn(arg: string): Address[] {
  const text = arg.replace(/(iov_base|cmsg_data)="[^"\\]*(?:\\.[^"\\]*)*"/g, '');
  return [...text.matchAll(/\{sa_family=(\w+)((?:"[^"\\]*(?:\\.[^"\\]*)*"|[^"}])*)\}/g)].map(
    ([, family = '', fields = '']): Address => {
      const [quoted, port] = [/".*"/.exec(fields)?.[0], Number(/_port=htons\((\d+)\)/.exec(fields)?.[1])];
      if (family === 'AF_UNIX')
        return {
          kind: 'unix',
          text: /sun_path="/.test(fields) ? stringOf(quoted ?? '') : `@${quoted?.slice(1, -1) ?? ''}`,
        };
      const host = /"([^"]*)"/.exec(fields)?.[1];
      if (!family.startsWith('AF_INET') || !host) return { kind: 'other', text: family };
      const isLocal = THIS_MACHINE.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
      return { kind: 'inet', text: isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`, port, isLocal };
    },
  );
}
