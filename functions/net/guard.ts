import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import ipaddr from "ipaddr.js";
import { z } from "zod";
import { BullpenError } from "../core/errors.ts";
import { type Environment, readSettings } from "../core/settings.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

/** Whether an IP address is on the public internet: not this machine, a private network or a reserved range. */
export function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.process(text);
  if (address instanceof ipaddr.IPv4) return address.range() === "unicast";
  // A network with only IPv6 reaches the IPv4 internet through this prefix.
  if (address.match(NAT64)) return isPublicAddress(address.toByteArray().slice(12).join("."));
  return address.match(GLOBAL_IPV6) && address.range() === "unicast";
}

export interface HostPort {
  /** A name, or an IP address without brackets. */
  host: string;
  port: number;
}

export function hostPortOf(url: URL): HostPort {
  const defaultPort = url.protocol === "https:" ? 443 : 80;
  return { host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port || defaultPort) };
}

/** Reads `host:port` as a URL would, so that every spelling of one host compares equal. */
function parseHostPort(text: string): HostPort | undefined {
  const url = /^[^/@?#*]+:\d+$/.test(text) ? URL.parse(`http://${text}`) : null;
  return url ? hostPortOf(url) : undefined;
}

/** Gives the IP addresses of a name. */
export type Resolver = (host: string) => Promise<string[]>;

const systemResolver: Resolver = async (host) =>
  (await lookup(host, { all: true })).map(({ address }) => address);

const hostPortList = z.string().transform((list, context) =>
  (list.match(/[^\s,]+/g) ?? []).flatMap((entry) => {
    const target = parseHostPort(entry);
    if (!target) context.addIssue(`"${entry}" is not a host:port pair, such as 127.0.0.1:8080`);
    return target ?? [];
  }),
);

/** Opens connections to addresses that a model or a user chose, and only to public ones. */
export class AddressGuard {
  readonly #exempt: readonly HostPort[];
  readonly #reachesPublic: boolean;
  readonly #resolve: Resolver;

  constructor(env: Environment, resolve: Resolver = systemResolver) {
    const settings = readSettings(env, {
      BULLPEN_FETCH_ALLOW: hostPortList.default([]),
      BULLPEN_FETCH_PUBLIC: z.enum(["on", "off"]).default("on"),
    });
    this.#exempt = settings.BULLPEN_FETCH_ALLOW;
    this.#reachesPublic = settings.BULLPEN_FETCH_PUBLIC === "on";
    this.#resolve = resolve;
  }

  /** Returns the IP addresses that a connection may use. Rejects with `private_address` if any is not public. */
  async check({ host, port }: HostPort): Promise<string[]> {
    const isExempt = this.#exempt.some((exempt) => exempt.host === host && exempt.port === port);
    if (!isExempt && !this.#reachesPublic)
      throw new BullpenError(
        "unreachable",
        `${host} is not among the addresses that this server may contact.`,
      );
    const addresses = isIP(host) ? [host] : await this.#resolve(host).catch(() => []);
    if (addresses.length === 0) throw new BullpenError("unreachable", `The name ${host} was not found.`);
    if (isExempt || addresses.every(isPublicAddress)) return addresses;
    throw new BullpenError(
      "private_address",
      `${host} is a private address, so it was not contacted. The operator can exempt it in BULLPEN_FETCH_ALLOW.`,
    );
  }

  /** The name is resolved once, so it cannot give one address to the check and another to the socket. */
  async connect(target: HostPort): Promise<Socket> {
    const checked = (await this.check(target)).map((address) => ({ address, family: isIP(address) }));
    const useChecked: LookupFunction = (_host, _options, callback) =>
      process.nextTick(callback, null, checked);
    const socket = connect({ ...target, lookup: useChecked, autoSelectFamily: true, noDelay: true });
    try {
      await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
      return socket;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  }
}
