// The console uses this too, so nothing here may import Node's modules.

/** Why a request was rejected or cancelled. A code names nobody, so it is kept for good. */
export const END_REASONS = {
  "identity-unverified": "The person’s identity was not verified",
  "legal-obligation": "The law requires the data to be kept",
  "legal-claims": "The data is needed for legal claims",
  "still-needed": "The data is still needed for its purpose",
  "rights-of-others": "It would harm the rights of others",
  "unfounded-or-excessive": "It is unfounded or excessive",
  "wrong-scope": "It reaches too much, or too little",
  duplicate: "It repeats another request",
  withdrawn: "The person withdrew it",
  "filed-in-error": "It was filed in error",
  "settings-changed": "The retention settings changed",
  other: "Another reason",
} as const;

export type EndReason = keyof typeof END_REASONS;

export const END_REASON_CODES = Object.keys(END_REASONS) as [EndReason, ...EndReason[]];
