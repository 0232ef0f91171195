import type { Handles } from "./handles.ts";

// A ticket lets a client carry what the server decided in one call to the next, without being able to change it.

type TicketKind = "staging" | "export" | "list" | "purge" | "purges" | `access-${string}`;

export function issueTicket(handles: Handles, kind: TicketKind, facts: object): string {
  const text = Buffer.from(JSON.stringify(facts)).toString("base64url");
  return `${text}.${handles(`${kind}-ticket`, text)}`;
}

/** `undefined` unless this store issued it. */
export function readTicket<Facts>(handles: Handles, kind: TicketKind, ticket: string): Facts | undefined {
  const [text = "", seal] = ticket.split(".");
  if (handles(`${kind}-ticket`, text) !== seal) return undefined;
  return JSON.parse(Buffer.from(text, "base64url").toString()) as Facts;
}
