import ipaddr from "ipaddr.js";
import { invalid } from "../../kernel/errors/errors.ts";

/** KMS wraps at most 4,096 bytes. */
const MAX_URL_LENGTH = 2048;

/** `range` is the name that ipaddr.js gives an address's range. Only "unicast" is the public internet. */
export function assertReachable(range: string, protocol: string, allowsLoopback: boolean): void {
  if (range === "loopback" && allowsLoopback) return;
  if (range !== "unicast")
    throw invalid("private_address", `A destination needs a public address, not a ${range} one.`);
  if (protocol !== "https:") throw invalid("insecure_url", "A destination must use https, unless it is on loopback.");
}

function rangeOf({ hostname }: URL): string {
  const host = hostname.replace(/^\[|\]$/g, "");
  if (ipaddr.isValid(host)) return ipaddr.process(host).range();
  return /(^|\.)localhost\.?$/.test(host) ? "loopback" : "unicast";
}

/** Refuses what can be seen without a connection. A URL may hold a secret, so no message quotes it. */
export function checkDestinationUrl(text: string, allowsLoopback: boolean): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !["https:", "http:"].includes(url.protocol)) {
    throw invalid("invalid_url", "A destination's URL starts with https://.");
  }
  if (url.href.length > MAX_URL_LENGTH) {
    throw invalid("invalid_url", `A destination's URL has at most ${MAX_URL_LENGTH} characters.`);
  }
  assertReachable(rangeOf(url), url.protocol, allowsLoopback);
  return url;
}
