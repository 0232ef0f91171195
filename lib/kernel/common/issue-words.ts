import type { z } from "zod";
import { count } from "./count.ts";

type Issue = z.core.$ZodRawIssue;

const TYPES: Readonly<Record<string, string>> = {
  array: "a list",
  boolean: "true or false",
  int: "a whole number",
  number: "a number",
  object: "an object",
  record: "an object",
  string: "text",
  tuple: "a list",
};

const UNITS: Readonly<Record<string, string>> = { string: "character", array: "item", set: "item" };

const FORMATS: Readonly<Record<string, string>> = {
  base64: "base64",
  date: "a date such as 2030-01-31",
  datetime: "a time such as 2030-01-31T09:00:00Z",
  email: "an email address",
  url: "a URL",
  uuid: "a UUID",
};

function oneOf(values: readonly unknown[]): string {
  const listed = values.map((value) => JSON.stringify(value)).join(", ");
  return values.length === 1 ? `Must be ${listed}` : `Must be one of ${listed}`;
}

function bounded(origin: string, relation: string, bound: number | bigint): string {
  const unit = UNITS[origin];
  return unit ? `Must have ${relation} ${count(Number(bound), unit)}` : `Must be ${relation} ${bound}`;
}

/** Says what is wrong with a value, to someone who filled in a form. A schema's own message comes before this. */
export function issueInWords(issue: Issue): string {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "Must be given" : `Must be ${TYPES[issue.expected] ?? issue.expected}`;
    case "too_small":
      if (UNITS[issue.origin] && issue.minimum === 1 && !issue.exact) return "Must not be empty";
      return bounded(issue.origin, issue.exact ? "exactly" : issue.inclusive ? "at least" : "more than", issue.minimum);
    case "too_big":
      return bounded(issue.origin, issue.exact ? "exactly" : issue.inclusive ? "at most" : "less than", issue.maximum);
    case "invalid_value":
      return oneOf(issue.values);
    case "invalid_format":
      return `Must be ${FORMATS[issue.format] ?? `in the form ${issue.pattern ?? issue.format}`}`;
    case "not_multiple_of":
      return `Must be a multiple of ${issue.divisor}`;
    case "unrecognized_keys":
      return `There is no field ${issue.keys.map((key) => JSON.stringify(key)).join(" or ")}`;
    case "invalid_union":
      return Array.isArray(issue.options) ? oneOf(issue.options) : "Has none of the forms that are allowed";
    case "invalid_key":
      return "Is not allowed as a name";
    default:
      return "Is not allowed";
  }
}
