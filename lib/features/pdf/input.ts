/** Times are ISO 8601 in UTC. Hashes are printed as given. */
export type SealedPdfInput = FullCopy | RedactedCopy;

/** What outlives a redaction. */
export interface PrintedEvidence {
  readonly documentId: string;
  readonly outcome: "completed" | "declined" | "expired" | "void";
  readonly finishedAt: string;
  readonly verificationCode: string;
  /** The page that verifies it. A data folder that was given no public address has none. */
  readonly verifyUrl?: string;
  readonly documentHash: string;
  readonly certificateHash: string;
  readonly trail: readonly PrintedEvent[];
}

interface PrintedEvent {
  readonly sequence: number;
  readonly kind: string;
  readonly at: string;
  /** The `id` of the signer whom the event concerns. */
  readonly signerId?: string;
  readonly method?: string;
  readonly detail?: string;
  readonly bodyHash?: string;
}

export interface PrintedSigner {
  /** An opaque id, which is evidence. */
  readonly id: string;
  readonly method?: string;
  /** Absent if this party did not sign. */
  readonly signedAt?: string;
}

export interface NamedSigner extends PrintedSigner {
  readonly name: string;
  readonly address?: string;
  /** PNG or JPEG that `checkImage` accepts. It takes the place of `typedName`. */
  readonly signatureImage?: Uint8Array;
  readonly typedName?: string;
  /** PNG or JPEG that `checkImage` accepts. */
  readonly photograph?: Uint8Array;
}

export interface FullCopy extends PrintedEvidence {
  readonly form: "full";
  readonly title: string;
  /** Plain text. Line breaks are kept. */
  readonly text: string;
  readonly signers: readonly NamedSigner[];
}

export interface RedactedCopy extends PrintedEvidence {
  readonly form: "redacted";
  readonly redactedAt: string;
  /** A code such as `retention`, never free text. */
  readonly reason?: string;
  /** The fingerprint of the sealed copy that the redaction removed. */
  readonly originalCopyHash?: string;
  readonly signers: readonly PrintedSigner[];
}
