// Every word that evidence can hold. It never takes free text, so a name cannot end up in it.

export const DOCUMENT_OUTCOMES = ["completed", "declined", "expired", "void"] as const;
export type DocumentOutcome = (typeof DOCUMENT_OUTCOMES)[number];

/** What can happen between a document's creation and its outcome. */
export const PROGRESS_KINDS = ["sent", "reminded", "viewed", "consented", "identified", "signed"] as const;

export const EVENT_KINDS = ["created", ...PROGRESS_KINDS, ...DOCUMENT_OUTCOMES] as const;

export const SIGNATURE_METHODS = ["typed", "drawn", "uploaded", "click"] as const;

export const EVENT_DETAILS = [
  "by-email",
  "by-sms",
  "by-link",
  "in-person",
  "passcode",
  "photo-id",
  "superseded",
  "sent-in-error",
  "deadline",
  "demo",
  "closure",
] as const;

export const MESSAGE_KINDS = ["invitation", "reminder", "completion", "notice"] as const;
export const MESSAGE_CHANNELS = ["email", "sms", "other"] as const;

/** The reasons that a person can give. */
export const MANUAL_REASONS = ["subject-request", "sent-in-error", "legal-obligation", "other"] as const;

/** "retention" is the end of a period. "forget" is any other Forget that reached the personal part. */
export const REDACTION_REASONS = [...MANUAL_REASONS, "retention", "closure", "demo", "forget"] as const;
export type RedactionReason = (typeof REDACTION_REASONS)[number];

/**
 * What a stranger is told of a redaction's reason. "decision" stands for all those that a person gives and for an
 * erasure, so that it does not tell that a signer asked to be forgotten.
 */
export const PUBLIC_REASONS = ["retention", "closure", "demo", "decision"] as const;
export type PublicReason = (typeof PUBLIC_REASONS)[number];

export const VERDICTS = ["matches", "redacted", "diverged", "unknown"] as const;

export const isOutcome = (kind: string): kind is DocumentOutcome =>
  (DOCUMENT_OUTCOMES as readonly string[]).includes(kind);
