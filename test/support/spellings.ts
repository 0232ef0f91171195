const UUID = "0e980097-59fd-4047-b609-366c6d5bb1b3";

/** One person as an application saves them, and as they might be typed later. */
export const SPELLINGS = [
  ["named@example.org", "Sample Person <named@example.org>"],
  ["invisible@example.org", "invisible@\u200bexample.org"],
  ["stop@example.org", "stop@example.org."],
  ["domain@xn--bcher-kva.example", "domain@bücher.example"],
  [UUID, UUID.toUpperCase()],
  ["+14155550123", "+1 (415) 555-0123"],
];
