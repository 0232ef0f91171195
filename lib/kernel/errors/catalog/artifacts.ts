import type { ErrorEntries } from "./entry.ts";

export const ARTIFACT_ERRORS = {
  bad_withdrawal: {
    categories: ["conflict", "invalid"],
    cause: "A withdrawal does not directly follow an acceptance of its selection and purpose.",
    remedy: "Withdraw only the acceptance that is at the stream's head.",
  },
  busy: {
    categories: ["failed"],
    cause: "Other writes or replacements of the store kept getting in first.",
    remedy: "Try again.",
  },
  empty_selection: {
    categories: ["invalid"],
    cause: "A selection has no roots.",
    remedy: "Give at least one.",
  },
  forgotten: {
    categories: ["refused"],
    cause:
      "The revision or decision was forgotten or deleted, or a copy to be taken in holds something that was, or may hold it.",
    remedy:
      "It cannot come back. To save forgotten content as a new revision, give `evenIfForgotten`. To take in the rest of a copy, add `--salvage`, or import it into a new store if the error says so.",
  },
  generation_retired: {
    categories: ["refused"],
    cause: "A reference, backup or copy belongs to a generation that a Forget has ended.",
    remedy:
      "Get current references with `rebind`. Use a newer copy, or take the old one into its own store with `--salvage`.",
  },
  has_dependents: {
    categories: ["conflict"],
    cause: "Something else derives from what a delete names.",
    remedy: "Give `cascade` to delete that too, or delete it first.",
  },
  head_mismatch: {
    categories: ["conflict", "invalid"],
    cause: "A decision expects another head than the stream has.",
    remedy: "Read the stream's head, and decide again with that as `expected`.",
  },
  head_moved: {
    categories: ["conflict"],
    cause: "The stream got a new decision during a recall.",
    remedy: "Recall it again.",
  },
  ineligible: {
    categories: ["forbidden"],
    cause: "A recall was made without `eligible: true`.",
    remedy: "Pass it once your application has ruled that this use is allowed.",
  },
  invalid_condition: {
    categories: ["invalid"],
    cause: "`ifLatest` was given in a batch, or names a revision of another id.",
    remedy: "Give it to a single save, with what `get` returned for the same id.",
  },
  invalid_digest: {
    categories: ["invalid"],
    cause: "A digest is not 64 lowercase hex digits.",
    remedy: "Give the whole SHA-256 digest.",
  },
  invalid_generation: {
    categories: ["invalid"],
    cause: "A generation is not a whole number from 1, or the gate was asked about a restore or a cache without one.",
    remedy: "Give the generation in which the copy was taken.",
  },
  invalid_limit: {
    categories: ["invalid"],
    cause: "A store has no limit of that name, or the value is out of range.",
    remedy: "[Limits](limits.md) has the names, and the message gives the range.",
  },
  invalid_payload: {
    categories: ["invalid"],
    cause: "The content is of no kind that can be saved, or is text with a lone surrogate.",
    remedy: "Give well-formed text, bytes, plain data, a file, or a stream with its size.",
  },
  invalid_purpose: {
    categories: ["invalid"],
    cause: "The gate was asked about a purpose that it does not know.",
    remedy: "Use `read`, `job`, `cache`, `import` or `restore`.",
  },
  invalid_reference: {
    categories: ["invalid"],
    cause:
      "A reference is malformed, a list of roots is missing or empty, or an item depends on one that does not come before it.",
    remedy: "Pass references as a save or a listing gave them, and sources before what derives from them.",
  },
  invalid_release: {
    categories: ["invalid"],
    cause:
      "The parts of a vocabulary release are malformed or do not match its bindings file, or a selection is not a release.",
    remedy: "Use the files as Graft wrote them, and the selection that saving the release gave.",
  },
  invalid_size: {
    categories: ["invalid"],
    cause: "The size of a payload is not a whole number in the allowed range.",
    remedy: "Give its size in bytes.",
  },
  invalid_store: {
    categories: ["invalid"],
    cause: "A store's name is not valid.",
    remedy: "Use 1 to 64 letters, digits, dots, hyphens and underscores, with a letter or digit at each end.",
  },
  invalid_text: {
    categories: ["invalid"],
    cause: "An id, a name, an identifier or another text breaks the rules for text.",
    remedy: "Correct it. The message names the field and the fault.",
  },
  key_reused: {
    categories: ["conflict"],
    cause: "The stream already has a different decision under this key.",
    remedy: "Use a new key for a new decision.",
  },
  missing_object: {
    categories: ["not-found", "invalid"],
    cause:
      "The store has no such id, revision or selection. In an import: the copy lacks an object that another one needs.",
    remedy: "Check the reference and the store. For an import, use a complete copy.",
  },
  needs_request: {
    categories: ["refused"],
    cause: "A delete would remove something held, an accepted stream or part of a signed record.",
    remedy: "Request a Forget, or release the hold.",
  },
  not_latest: {
    categories: ["conflict"],
    cause: "The revision that `ifLatest` names is no longer the id's latest. With `null`, the id has a value.",
    remedy: "Get the current value, and save again from that.",
  },
  payload_changed: {
    categories: ["invalid"],
    cause: "A payload's bytes do not match its stated size or digest.",
    remedy: "Do not change the source while it is being saved, and save it again.",
  },
  payload_too_large: {
    categories: ["invalid"],
    cause: "A payload is too large for a batch, or for `--json`.",
    remedy: "Save it alone with `save`, or read it without `--json`.",
  },
  purpose_mismatch: {
    categories: ["conflict"],
    cause: "The stream's head was recorded for another purpose than the recall names.",
    remedy: "Recall it for that purpose, or accept it for yours.",
  },
  reserved_id: {
    categories: ["invalid"],
    cause: "An id or a prefix starts with `forgetgate/`, or a copy holds such records from another store.",
    remedy: "Choose another id. Import the copy into its own store, or add `--without-people`.",
  },
  size_mismatch: {
    categories: ["invalid"],
    cause: "A body or a file in a copy has another size than was stated for it.",
    remedy: "Send it again with the right size, or use an intact copy.",
  },
  stale_retry: {
    categories: ["conflict"],
    cause: "This decision was recorded before, and the stream has moved on since.",
    remedy: "Read the stream's history. To decide the same again, use a new key.",
  },
  store_changed: {
    categories: ["conflict"],
    cause: "The store changed between two pages of its manifest.",
    remedy: "Read the manifest again while nothing writes.",
  },
  unknown_decision: {
    categories: ["conflict"],
    cause: "A withdrawal expects a decision that the stream does not have.",
    remedy: "Give the id of the stream's head as `expected`.",
  },
  unknown_generation: {
    categories: ["refused"],
    cause: "A reference or a copy names a generation that the store never reached.",
    remedy: "Check that it comes from this installation. If it does, run `forgetgate doctor`.",
  },
  unknown_store: {
    categories: ["not-found", "refused"],
    cause:
      "There is no store of that name here, or no data folder. A bundle cannot be restored into a store that does not exist.",
    remedy: "Check the name, `--home` and `--url`. If the store was lost, put its witness and keys back.",
  },
  unreadable_text: {
    categories: ["invalid"],
    cause: "A payload has a `text/` media type, but holds a NUL or invalid UTF-8.",
    remedy: "Save it under another media type, or convert it.",
  },
  upload_expired: {
    categories: ["conflict"],
    cause: "The uploaded bytes are absent, or the store was replaced since the upload began.",
    remedy: "Send the payload again.",
  },
  write_expired: {
    categories: ["failed"],
    cause: "A write took longer than its deadline.",
    remedy: "Try again.",
  },
  wrong_store: {
    categories: ["invalid"],
    cause: "A reference belongs to another store.",
    remedy: "Use it with the store that it names.",
  },
} satisfies ErrorEntries;
