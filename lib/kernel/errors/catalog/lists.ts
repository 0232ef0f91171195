import type { ErrorEntries } from "./entry.ts";

export const LIST_ERRORS = {
  ambiguous_column: {
    categories: ["invalid"],
    cause: "More than one column could name the people.",
    remedy: "Name one with `--column`, by its header, letter or number.",
  },
  ambiguous_sheet: {
    categories: ["invalid"],
    cause: "More than one sheet could name the people.",
    remedy: "Name one with `--sheet`.",
  },
  bad_rows: {
    categories: ["invalid"],
    cause: "Some rows do not clearly name one person, or a CSV row has a misplaced quote. Nobody was erased.",
    remedy: "Correct the rows, or use `--skip-rows` or `--take-rows` where the error offers them.",
  },
  empty_list: {
    categories: ["invalid"],
    cause: "The file is empty, or has only headings and rows that are left out.",
    remedy: "Give a list with at least one person.",
  },
  hidden_people: {
    categories: ["invalid"],
    cause: "Hidden rows, columns or sheets may name people.",
    remedy: "Give `--hidden skip` or `--hidden include`.",
  },
  invalid_rows: {
    categories: ["invalid"],
    cause: "A list of row numbers is malformed, goes past the last row, or both skips and takes a row.",
    remedy: "Give rows of the file, such as `2,7-9`.",
  },
  list_mismatch: {
    categories: ["invalid"],
    cause:
      "The file is not the one from which the request was filed, or a row map does not fit the people who are named.",
    remedy: "Give the file as it was. With a row map, give the list's own subjects first, in their order.",
  },
  list_too_large: {
    categories: ["invalid"],
    cause: "The list is above a limit on its size.",
    remedy: "Split it, or remove what is not needed.",
  },
  no_column: {
    categories: ["invalid"],
    cause: "The list has no column of that name, or none with email addresses.",
    remedy: "Give `--column` with a header, letter or number.",
  },
  no_list: {
    categories: ["invalid"],
    cause: "The request has no row numbers, because it was not filed from a list.",
    remedy: "See each person's outcome with `forgetgate register show ID`.",
  },
  unknown_sheet: {
    categories: ["invalid"],
    cause: "The file has no sheet of that name.",
    remedy: "Use one of those that the message lists.",
  },
  unreadable_list: {
    categories: ["invalid"],
    cause: "The file is neither a readable xlsx workbook nor text in the given encoding.",
    remedy: "Save it as CSV UTF-8, or as xlsx with no password, or give `--encoding`.",
  },
} satisfies ErrorEntries;
