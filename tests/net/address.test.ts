import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { AddressGuard, isPublicAddress } from "../../functions/net/guard.ts";

// Nothing in this file opens a socket or asks DNS.
describe("isPublicAddress", () => {
  test.each([
    ...["0.0.0.0", "0.1.2.3", "127.0.0.1", "127.255.0.9", "10.0.0.1", "172.16.0.1", "172.31.255.255"],
    ...["192.168.1.1", "169.254.169.254", "100.64.0.1", "192.0.0.8", "198.18.0.1", "203.0.113.5"],
    ...["224.0.0.1", "240.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fe80::1%eth0", "fec0::1"],
    ...["fd00:ec2::254", "ff02::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1"],
    ...["2002:a00:1::", "2001::1", "2001:db8::1", "", "example.com"],
  ])("refuses %j", (address) => expect(isPublicAddress(address)).toBe(false));

  test.each(["8.8.8.8", "172.15.255.255", "172.32.0.1", "100.128.0.1", "2606:4700::1111"])(
    "accepts %s",
    (address) => expect(isPublicAddress(address)).toBe(true),
  );

  test("an IPv4 address is judged the same inside an IPv6 one", () => {
    const property = fc.property(fc.ipV4(), fc.constantFrom("::ffff:", "64:ff9b::"), (address, prefix) => {
      expect(isPublicAddress(prefix + address)).toBe(isPublicAddress(address));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe("the guard's check", () => {
  const check = (addresses: string[], host: string, port: number, allow = "") =>
    new AddressGuard({ BULLPEN_FETCH_ALLOW: allow }, async () => addresses).check({ host, port });

  test("passes a name only if all of its addresses are public", async () => {
    expect(await check(["8.8.8.8"], "news.test", 443)).toEqual(["8.8.8.8"]);
    await expect(check(["8.8.8.8", "10.0.0.1"], "news.test", 443)).rejects.toThrow("private address");
    await expect(check([], "news.test", 443)).rejects.toThrow("was not found");
  });

  test("exempts exactly the listed pairs", async () => {
    const allow = " Wiki.Test:80, [::1]:443 ,";
    expect(await check(["10.0.0.1"], "wiki.test", 80, allow)).toEqual(["10.0.0.1"]);
    expect(await check([], "::1", 443, allow)).toEqual(["::1"]);
    await expect(check(["10.0.0.1"], "wiki.test", 81, allow)).rejects.toThrow("private address");
    await expect(check(["10.0.0.1"], "sub.wiki.test", 80, allow)).rejects.toThrow("private address");
  });

  test.each(["wiki.test", "http://wiki.test:80", "*:80", "wiki.test:99999"])(
    "names the bad entry %s",
    (entry) => {
      expect(() => check([], "a", 1, entry)).toThrow(
        `BULLPEN_FETCH_ALLOW: "${entry}" is not a host:port pair`,
      );
    },
  );
});
