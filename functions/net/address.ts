import ipaddr from "ipaddr.js";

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
export function parseHostPort(text: string): HostPort | undefined {
  const url = /^[^/@?#*]+:\d+$/.test(text) ? URL.parse(`http://${text}`) : null;
  return url ? hostPortOf(url) : undefined;
}
