import type { Digest } from "../../kernel/common/digest.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Handle, Handles } from "../../storage/journal/handles.ts";
import { trimmed } from "../../store/identifiers/identifier.ts";
import type { AccessTerms } from "./access-terms.ts";
import type * as schemas from "./schemas.ts";

export const REGIMES = ["gdpr", "ccpa", "none"] as const;
export type Regime = (typeof REGIMES)[number];

/** What the register keeps of a Forget or an access request for good, as part of that request. */
export interface RegisterTerms extends AccessTerms {
  readonly regime: Regime;
  readonly receivedAt: number;
  /** In which its days are counted, if not UTC. */
  readonly timeZone?: string | undefined;
  readonly extension?: Inferred<typeof schemas.extension> | undefined;
  readonly ticket?: Handle | undefined;
  /** The ticket itself, if it matched one of the store's patterns. */
  readonly keptTicket?: string | undefined;
  /** The erasure that found nobody, because the person was not yet linked to the identifier that it named. */
  readonly follows?: string | undefined;
  /** Pins the records for which each identifier stood when it was filed, so that their other identifiers find it. */
  readonly named?: Digest | undefined;
  /** Pins the `ListRows` of a request that was filed from a list. */
  readonly list?: Digest | undefined;
  /** It has free text, which must be disposed of when it ends. */
  readonly hasNote: boolean;
  /** When it was last reported as overdue. */
  readonly warnedAt?: number | undefined;
}

/** A ticket is typed from memory later, so its letter case does not count. */
export function ticketHandle(handles: Handles, ticket: string): Handle {
  return handles("ticket", trimmed(ticket).toLowerCase().normalize("NFC"));
}
