import type { ErrorEntries } from "./entry.ts";

export const PEOPLE_ERRORS = {
  alias_taken: {
    categories: ["conflict"],
    cause: "The identifier already stands for another person.",
    remedy:
      "If they are one person, use `people merge`. If the identifier has passed on, free it with `people unalias`.",
  },
  already_filed: {
    categories: ["invalid"],
    cause: "An export that answers an access request was given a reason, ticket, regime or date of receipt.",
    remedy: "Leave those out: the request has its own.",
  },
  asker_unconfirmed: {
    categories: ["conflict"],
    cause: "An access request found nobody when it was filed, and its identifier is in use now.",
    remedy: "If that is the person who asked, run `forgetgate people export STORE WHO DIR --request ID`.",
  },
  export_outdated: {
    categories: ["conflict"],
    cause: "The person was merged with another during the export, so the access request stays open.",
    remedy: "Answer it again with `forgetgate access answer ID DIR`.",
  },
  extension_too_late: {
    categories: ["conflict"],
    cause: "The notice of an extension is dated after the request was due.",
    remedy: "If the person was told in time, give that date with `--notified`.",
  },
  invalid_date: {
    categories: ["invalid"],
    cause:
      "A date of receipt is before 2000 or in the future, or a date of notice is before the receipt or in the future.",
    remedy: "Correct the date. The API takes milliseconds since the epoch.",
  },
  invalid_identifier: {
    categories: ["invalid"],
    cause:
      "An erasure names someone whom the store does not know, by what looks like a mistyped address or several addresses.",
    remedy: "Correct it, and give each person by themselves.",
  },
  last_identifier: {
    categories: ["conflict"],
    cause: "The identifier to be freed is its person's only one, so nothing would find their data.",
    remedy: "Give them another alias first, or erase them.",
  },
  no_deadline: {
    categories: ["conflict"],
    cause: "The request has no due date to extend.",
    remedy: "Only a request that was filed under `gdpr` or `ccpa` can be extended.",
  },
  no_people: {
    categories: ["invalid"],
    cause: "A save was to inherit its inputs' people, but they are about nobody and it names nobody itself.",
    remedy: "Attribute the inputs to someone, give `about`, or save it without inheriting.",
  },
  not_in_export: {
    categories: ["invalid"],
    cause: "A revision that was chosen for an export is not among the person's data.",
    remedy: "Choose from what `--dry-run` lists.",
  },
  other_person: {
    categories: ["conflict"],
    cause: "The identifier does not stand for the person who made the access request.",
    remedy: "Answer it by its id alone: `forgetgate access answer ID DIR`.",
  },
  subject_erased: {
    categories: ["refused"],
    cause: "An erasure named this identifier, so it is barred.",
    remedy: "If the person has signed up again, readmit them. The error's `next` gives the command.",
  },
  unknown_subject: {
    categories: ["not-found"],
    cause: "The store knows no person by this identifier.",
    remedy: "Check it. To give a known person another identifier, use `people alias` and not `people merge`.",
  },
  erasure_waits: {
    categories: ["conflict"],
    cause: "The person to be readmitted has an erasure that a hold keeps from reaching your other systems.",
    remedy: "Readmit them when that request has completed, or cancel it first.",
  },
  was_linked: {
    categories: ["conflict"],
    cause: "The identifier to be readmitted was linked to another when it was erased.",
    remedy: "Add it to the new account with `people alias --readmit`. If it is now their only one, add `--own-person`.",
  },
} satisfies ErrorEntries;
