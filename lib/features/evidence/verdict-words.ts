import type { DocumentOutcome, PublicReason } from "./vocabulary.ts";

/** A genuine record of a document that nobody completed must never read like that of a signed one. */
export const NOT_COMPLETED: Readonly<Partial<Record<DocumentOutcome, string>>> = {
  void: "Void: the sender withdrew this document before it was completed.",
  declined: "Declined: a signer refused to sign this document.",
  expired: "Expired: this document was not completed in time.",
};

export const WHY_REDACTED: Readonly<Record<PublicReason, string>> = {
  retention: "Its personal details were removed because the period for which the sender keeps documents had ended.",
  closure: "Its personal details were removed because the sender's account was closed.",
  demo: "Its personal details were removed because it was made in a demo account, which keeps documents for a day.",
  decision:
    "Its personal details were removed by the sender's decision: for example at someone's request, by law, or " +
    "because it was sent in error. Only the sender can say which.",
};

export const NOTES = {
  unchanged: "The record is as it was when its certificate was issued.",
  evidenceUnchanged: "The evidence that is kept is as it was when the certificate was issued.",
  copiesRemain:
    "Copies made before the redaction are not changed. PDFs and certificates that the parties hold, emails, downloads " +
    "and printouts may still show the text, names, addresses and signatures.",
  diverged: "Do not rely on it. Contact the business that sent it.",
  unknownCode: "Check the code for mistakes, and that this is where the document was sealed.",
  unknownFile:
    "No PDF that was sealed here has exactly these bytes. It may have been edited, printed or saved again, or sealed " +
    "elsewhere. Ask the sender for the original.",
  codeOnly:
    "A code does not check a file, since it can be copied into any PDF. To check a PDF, verify the file itself.",
  sealedFile: "This file is the sealed one, byte for byte.",
  redactedFile: "This file is the copy that was made after the redaction, and not the one that was signed.",
} as const;
