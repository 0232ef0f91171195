import type { ErrorEntries } from "./entry.ts";

export const STORAGE_ERRORS = {
  bad_body: {
    categories: ["failed"],
    cause: "S3, KMS or the disk gave fewer or other bytes than it announced.",
    remedy: "Try again. If it lasts, check the storage service.",
  },
  bad_key: {
    categories: ["invalid"],
    cause: "An object's key or prefix has a form that no stored object has.",
    remedy: "Pass names such as `image` and `page` exactly as an earlier call gave them.",
  },
  bad_listing: {
    categories: ["failed"],
    cause: "S3 or DynamoDB answered with an incomplete listing.",
    remedy: "Try again. If it lasts, check the storage service.",
  },
  bad_row: {
    categories: ["failed"],
    cause: "A table holds a row that Forgetgate did not write.",
    remedy: "Stop whatever else writes to the table, and remove its rows.",
  },
  bad_wrapped_key: {
    categories: ["invalid"],
    cause: "A stored data key is damaged, or was wrapped under another key.",
    remedy: "Put the installation's own keys back.",
  },
  damaged: {
    categories: ["failed"],
    cause: "Stored data is missing, or no longer matches its digest.",
    remedy: "`forgetgate check STORE --deep` lists the damage, and `forgetgate restore` repairs it from a backup.",
  },
  journal_stale: {
    categories: ["refused"],
    cause: "The journal's table is behind the witness, and could not be rebuilt from it.",
    remedy: "Stop whatever else writes to the table. The next call rebuilds it.",
  },
  journal_unavailable: {
    categories: ["refused"],
    cause: "The journal or its witness cannot be read, so the gate lets nobody in.",
    remedy: "Check that the table and the witness can be reached, and run `forgetgate doctor STORE`.",
  },
  key_missing: {
    categories: ["refused"],
    cause: "The key file, or the secret that holds the handle key, is missing or damaged.",
    remedy: "Put the original back. A new key cannot stand in for it.",
  },
  lost: {
    categories: ["failed"],
    cause: "A record was damaged and no copy has repaired it, or the call needs such a record.",
    remedy: "Restore a backup that has it, save it again, or forget it. An export can leave it out with `--omit-lost`.",
  },
  purge_incomplete: {
    categories: ["failed"],
    cause: "Objects that had to be deleted are still there, or keep appearing.",
    remedy:
      "Stop whatever else writes there, and lift any lock or policy that bars deletion. The disposal is tried again.",
  },
  unknown_format: {
    categories: ["failed", "invalid"],
    cause: "Stored data or a receipt has a format that this version does not know.",
    remedy: "Update Forgetgate.",
  },
  witness_behind: {
    categories: ["refused"],
    cause: "The witness is older than the data, so it may not know all that was forgotten or held.",
    remedy: "Put back the newest copy of the witness.",
  },
  witness_damaged: {
    categories: ["refused", "failed"],
    cause: "An object of the witness is missing or damaged, or its hash chain is broken.",
    remedy: "Put back the newest intact copy of the witness.",
  },
  witness_missing: {
    categories: ["refused"],
    cause: "The witness is gone or lacks entries, so nothing shows what was forgotten.",
    remedy: "Put back its newest copy, and run `forgetgate doctor STORE`.",
  },
  wrong_key: {
    categories: ["refused"],
    cause: "The store was made with another handle key than the one in use.",
    remedy: "Put its own key back.",
  },
} satisfies ErrorEntries;
