import { domainToASCII, domainToUnicode } from "node:url";
import emailAddresses from "email-addresses";

/** Looser than RFC 5322, since logins such as `ada@host_1` and some carriers' addresses break it. */
export const BARE_ADDRESS = /^[^\s@,;<>]+@[^\s@,;<>]+$/u;
const MAX_ADDRESS_LENGTH = 320;
const MAX_COMMENTS = 2;

const MAILTO = /^mailto: ?([^?]+)(?:\?(.*))?$/i;
const MORE_RECIPIENTS = /(?:^|&)(?:to|cc|bcc)=/i;
const QUOTED = /^["'“‘«([]([^"“”]+)["'”’»)\]]$/u;
/** `Name <address>`, or Outlook's `Name [mailto:address]`. */
const NAMED = /^([^<>]*?)(?:<([^<>]+)>|\[(mailto:[^[\]]+)\])$/i;
const END_OF_SENTENCE = /[.,;。．｡\s]/u;
/** What the URL parser would decode, or cut a name at. */
const URL_SYNTAX = /[%/\\?#:]/;
const NOT_ASCII = /\P{ASCII}/u;
/** Chat and federation ids, such as `@name:example.org` and `@name@example.org`. */
const HANDLE = /^@[^\s@,;<>]+(?:@[^\s@,;<>]+)?$/u;
const BARE_DOMAIN = /^@[^:@]+\.[^:@]+$/u;

function withoutPunctuation(text: string): string {
  let end = text.length;
  while (end > 0 && END_OF_SENTENCE.test(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

function recipientOf(path: string, query = ""): string | undefined {
  if (MORE_RECIPIENTS.test(query)) return undefined;
  try {
    return addressIn(decodeURIComponent(path).trim());
  } catch {
    // A percent sign that starts no escape is part of the address.
    return addressIn(path);
  }
}

/** A name that is a second address leaves it open who is meant. */
function namedAddress(name: string, inside: string): string | undefined {
  const address = addressIn(inside.trim());
  return !name.includes("@") || addressIn(name.trim())?.toLowerCase() === address?.toLowerCase() ? address : undefined;
}

/** The rest of RFC 5322: a comment after the address, or a name that has brackets inside its quotes. */
function mailboxIn(text: string): string | undefined {
  if (!/[)>]$/.test(text) || text.indexOf("@") !== text.lastIndexOf("@")) return undefined;
  // The parser backtracks, and takes far too long over long text or deeply nested comments.
  if (text.length > MAX_ADDRESS_LENGTH || text.split("(").length - 1 > MAX_COMMENTS) return undefined;
  const mailbox = emailAddresses.parseOneAddress({ input: text, rfc6532: true });
  if (mailbox?.type !== "mailbox") return undefined;
  return BARE_ADDRESS.test(mailbox.address) && text.includes(mailbox.address) ? mailbox.address : undefined;
}

/** The one address that the text holds, as it is written there. */
export function addressIn(given: string): string | undefined {
  const text = withoutPunctuation(given);
  const [, path, query] = MAILTO.exec(text) ?? [];
  if (path !== undefined) return recipientOf(path, query);
  if (!text.includes("@")) return undefined;
  const [, name, angled, bracketed] = NAMED.exec(text) ?? [];
  if (name !== undefined) return namedAddress(name, angled ?? bracketed ?? "");
  const [, quoted] = QUOTED.exec(text) ?? [];
  const bare = BARE_ADDRESS.test(text) ? text : undefined;
  return quoted === undefined ? (bare ?? mailboxIn(text)) : (addressIn(quoted) ?? bare);
}

function withDomain(address: string, convert: (domain: string) => string): string {
  const start = address.indexOf("@") + 1;
  const domain = address.slice(start);
  if (URL_SYNTAX.test(domain) || address.length > MAX_ADDRESS_LENGTH) return address;
  const converted = convert(domain);
  // The URL parser reads a name made of digits as an IP address, and would make `007` and `7` the same.
  return /\p{L}/u.test(converted) ? address.slice(0, start) + converted : address;
}

/** The bare address in lower case, with its domain in ASCII. Dots and `+tags` count. */
export function canonicalAddress(text: string): string | undefined {
  const address = addressIn(text)?.toLowerCase();
  return address && NOT_ASCII.test(address) ? withDomain(address, domainToASCII) : address;
}

/** The address with its domain in its own script, if it has one. */
export function addressVariants(address: string): string[] {
  return address.includes("xn--") ? [withDomain(address, domainToUnicode)] : [];
}

function bareAddressFault(address: string): string | undefined {
  const domain = address.slice(address.indexOf("@") + 1);
  if (/^\.|\.\./.test(domain)) return "has a stray dot in its domain";
  if (/["“”()]/u.test(address)) return "has a stray quote or bracket";
  return undefined;
}

/** Why canonical text that is meant as an address cannot be one. */
export function faultOfAddress(text: string): string | undefined {
  const signs = text.match(/[@＠]/gu)?.length ?? 0;
  if (signs === 0) return /^mailto:/i.test(text) ? "has no address after mailto:" : undefined;
  if (BARE_ADDRESS.test(text) && signs === 1) return bareAddressFault(text);
  if (BARE_DOMAIN.test(text)) return "has nothing before its @";
  if (HANDLE.test(text)) return undefined;
  if (signs > 1) return text.includes("@@") ? "has a doubled @" : "looks like more than one address";
  if (text.includes("＠")) return "has a full-width @";
  if (withoutPunctuation(text).endsWith("@")) return "has nothing after its @";
  if (/[<>]/.test(text)) return "has no single address between < and >";
  return /[,;]/.test(text) ? "has a comma or semicolon inside an address" : "has a space inside or beside an address";
}
