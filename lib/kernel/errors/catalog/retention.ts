import type { ErrorEntries } from "./entry.ts";

export const RETENTION_ERRORS = {
  archive_unfinished: {
    categories: ["conflict"],
    cause: "The summary of an archive was asked for before its stream was read to the end.",
    remedy: "Read the whole stream first.",
  },
  download_ended: {
    categories: ["refused"],
    cause: "The store is closed, and the 30 days in which to download it are over.",
    remedy: "To download what has not been redacted, run `forgetgate retention reopen STORE`.",
  },
  invalid_period: {
    categories: ["invalid"],
    cause: "A period is malformed, or is not between 1 day and 100 years.",
    remedy: "Write it as `30d`, `18mo` or `7y`.",
  },
  invalid_time: {
    categories: ["invalid"],
    cause: "A closing date is malformed, or is not between the years 2000 and 2200.",
    remedy: "Give a date such as `2027-03-31`, or to the API milliseconds since the epoch.",
  },
  no_retention: {
    categories: ["conflict"],
    cause: "The store has no retention period, so there is nothing to check.",
    remedy: "Set one with `forgetgate retention set`.",
  },
  not_an_archive: {
    categories: ["invalid"],
    cause: "The outside copy that the call names is not an archive, or is marked as destroyed.",
    remedy: "Start a new archive.",
  },
  not_empty: {
    categories: ["conflict"],
    cause: "A store that has documents cannot become a demo, since they are owed a year.",
    remedy: "Use a new store for the demo.",
  },
  period_too_short: {
    categories: ["invalid"],
    cause: "A period for documents is under a year.",
    remedy: "Give a year or more.",
  },
  record_changed: {
    categories: ["conflict"],
    cause: "A document or message changed while it was being downloaded.",
    remedy: "Download it again.",
  },
  settings_changed: {
    categories: ["conflict"],
    cause: "Someone else changed the retention settings at the same time.",
    remedy: "Look at the settings, and make the change again.",
  },
  stale_confirmation: {
    categories: ["conflict"],
    cause: "The confirmation is over an hour old, or is not of this change to these settings.",
    remedy: "Preview the change again.",
  },
  too_large: {
    categories: ["failed"],
    cause: "The browser has no room for a download from the console.",
    remedy: "Download it with the `forgetgate` command.",
  },
  unknown_prefix: {
    categories: ["invalid"],
    cause: "The prefix whose period is to be removed has none.",
    remedy: "Give it exactly as it was set.",
  },
} satisfies ErrorEntries;
