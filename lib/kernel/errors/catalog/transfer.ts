import type { ErrorEntries } from "./entry.ts";

export const TRANSFER_ERRORS = {
  backup_failed: {
    categories: ["failed"],
    cause: "A request for a managed backup ended without one.",
    remedy: "See why with `forgetgate request ID`, and back up again.",
  },
  cycle: {
    categories: ["invalid"],
    cause: "The dependencies of revisions in a copy form a circle.",
    remedy: "Use an intact copy.",
  },
  damaged_source: {
    categories: ["invalid"],
    cause: "The backup or copy to be taken in is missing, unreadable or does not match its digests.",
    remedy: "Use another copy. If there is none, `--dry-run` says how to take in what still reads.",
  },
  digest_mismatch: {
    categories: ["invalid"],
    cause: "A file in a copy does not hash to the digest in its name.",
    remedy: "Use an intact copy.",
  },
  id_mismatch: {
    categories: ["invalid"],
    cause: "Records in a copy disagree about the id of a revision.",
    remedy: "Use an intact copy.",
  },
  interrupted: {
    categories: ["conflict"],
    cause: "The store was replaced during a transfer, or the staged copy is incomplete or was disposed of.",
    remedy: "Start the transfer again.",
  },
  invalid_bundle: {
    categories: ["invalid"],
    cause: "The folder is not a bundle, or differs from its `bundle.json`, or this store did not write it as it is.",
    remedy:
      "Restore an unchanged bundle. Take in a Graft store folder, or a bundle from elsewhere, with `forgetgate import`.",
  },
  invalid_decision: {
    categories: ["invalid"],
    cause: "A decision's record is not in Graft's format.",
    remedy: "Use an intact copy.",
  },
  invalid_destination: {
    categories: ["invalid"],
    cause: "The target folder is the current folder or a symbolic link, or its parent does not exist.",
    remedy: "Name a new folder inside one that exists.",
  },
  invalid_manifest: {
    categories: ["invalid"],
    cause: "An object is listed twice, with different sizes or digests.",
    remedy: "Use an intact copy.",
  },
  invalid_marker: {
    categories: ["invalid"],
    cause: "The marker file of a Graft store does not hold exactly the expected text.",
    remedy: "Use a folder as Graft wrote it. The message gives the text.",
  },
  invalid_part: {
    categories: ["invalid"],
    cause: "A part of an import is malformed or missing, or holds a record that does not belong in it.",
    remedy: "Send an unchanged copy again, with a client of the server's version.",
  },
  invalid_receipt: {
    categories: ["invalid"],
    cause: "A bundle's receipt does not have exactly the expected fields.",
    remedy: "Give the receipt as it was written.",
  },
  invalid_revision: {
    categories: ["invalid"],
    cause: "A revision's record is not in Graft's format.",
    remedy: "Use an intact copy.",
  },
  invalid_selection: {
    categories: ["invalid"],
    cause: "A selection's record is not in Graft's format, or does not list exactly what its roots depend on.",
    remedy: "Use an intact copy.",
  },
  invalid_stream: {
    categories: ["invalid"],
    cause: "A stream in a copy is empty, has a gap or a repeat, or has a record in the wrong place.",
    remedy: "Use an intact copy.",
  },
  no_backup: {
    categories: ["not-found"],
    cause: "The latest managed backup was asked for, and the store has none.",
    remedy: "Restore from a bundle, if you have one.",
  },
  not_own_export: {
    categories: ["forbidden"],
    cause: "The outside copy to be abandoned is not an export or a bundle that you started.",
    remedy: "Have an admin or an approver mark it as destroyed.",
  },
  orphan_content: {
    categories: ["refused"],
    cause:
      "A part of an import holds a payload that no revision names, and the store has forgotten something, so it may be forgotten data.",
    remedy: "Leave such payloads out, as the client and the CLI do.",
  },
  other_store: {
    categories: ["refused"],
    cause: "The backup is of another store.",
    remedy: "Restore it into its own store.",
  },
  own_copy: {
    categories: ["invalid"],
    cause: "`--without-people` was given for a copy that this store wrote.",
    remedy: "Leave the option out.",
  },
  read_failed: {
    categories: ["failed"],
    cause: "The operating system could not read a file of a copy.",
    remedy: "Mend what the message's code points to, and run the command again.",
  },
  receipt_mismatch: {
    categories: ["invalid"],
    cause: "The receipt does not match the bundle's `bundle.json`.",
    remedy: "Give the receipt of this very bundle. If it is, the bundle was changed.",
  },
  source_changed: {
    categories: ["invalid"],
    cause: "Files came or went while a Graft store was being read.",
    remedy: "Stop whatever writes to it, and run the command again.",
  },
  unknown_backup: {
    categories: ["not-found"],
    cause: "The store has no such managed backup.",
    remedy: "List them with `forgetgate backups STORE`.",
  },
  unknown_entry: {
    categories: ["invalid"],
    cause: "A Graft store or a bundle holds a file or folder that does not belong in it.",
    remedy: "Move away the entry that the message names.",
  },
  unknown_export: {
    categories: ["invalid"],
    cause: "The ticket is not that of an export which this store started.",
    remedy: "Pass the ticket that `startExport` gave.",
  },
  unknown_staging: {
    categories: ["invalid"],
    cause: "The ticket is not that of an import which this store started.",
    remedy: "Pass the `staging` that `startStaging` gave.",
  },
  unreadable_entry: {
    categories: ["invalid"],
    cause: "An entry of a copy is absent, may not be read, or is a symbolic link or of the wrong type.",
    remedy: "Correct the path or its permissions, and use plain files and folders.",
  },
  would_give_up: {
    categories: ["conflict"],
    cause: "A restore would delete stored objects that cannot be read, and nobody has agreed to that.",
    remedy: "Keep a copy of them if you can. Then pass `--give-up` with their keys, which `--dry-run` lists.",
  },
  write_failed: {
    categories: ["failed"],
    cause: "The operating system could not write the target folder.",
    remedy: "Check the disk's space and permissions, and run the command again.",
  },
} satisfies ErrorEntries;
