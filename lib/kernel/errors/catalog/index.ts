// The list of error codes. To add one, put it in its area's file and run `npm run docs:errors`.
// The rest of lib/ imports only types from here, so no bundle but the console carries this text.

import { ACCESS_ERRORS } from "./access.ts";
import { ARTIFACT_ERRORS } from "./artifacts.ts";
import { CALL_ERRORS } from "./calls.ts";
import type { ErrorCategory } from "./entry.ts";
import { EVIDENCE_ERRORS } from "./evidence.ts";
import { LANGGRAPH_ERRORS } from "./langgraph.ts";
import { LIST_ERRORS } from "./lists.ts";
import { LOCAL_ERRORS } from "./local.ts";
import { OUTSIDE_ERRORS } from "./outside.ts";
import { PEOPLE_ERRORS } from "./people.ts";
import { REQUEST_ERRORS } from "./requests.ts";
import { RETENTION_ERRORS } from "./retention.ts";
import { STORAGE_ERRORS } from "./storage.ts";
import { TRANSFER_ERRORS } from "./transfer.ts";

/** By their headings in docs/errors.md. */
export const ERRORS_BY_AREA = {
  "Signing in and roles": ACCESS_ERRORS,
  "Connections and calls": CALL_ERRORS,
  "Saves, reads and streams": ARTIFACT_ERRORS,
  "Requests, holds and receipts": REQUEST_ERRORS,
  "People and the register": PEOPLE_ERRORS,
  "Lists of people": LIST_ERRORS,
  "Documents and messages": EVIDENCE_ERRORS,
  "Retention and archives": RETENTION_ERRORS,
  "Destinations and outside copies": OUTSIDE_ERRORS,
  "Imports, exports, backups and restores": TRANSFER_ERRORS,
  "Storage, keys and the journal": STORAGE_ERRORS,
  "The data folder and the command line": LOCAL_ERRORS,
  LangGraph: LANGGRAPH_ERRORS,
};

type Area = (typeof ERRORS_BY_AREA)[keyof typeof ERRORS_BY_AREA];

type CodesOf<Entries, Category> =
  Entries extends Record<string, { categories: unknown[] }>
    ? {
        [Code in keyof Entries]: Extract<Entries[Code]["categories"][number], Category> extends never ? never : Code;
      }[keyof Entries]
    : never;

/** The codes that may be thrown under a category. */
export type ErrorCodeIn<Category extends ErrorCategory> = CodesOf<Area, Category>;

/** Every code that this version of Forgetgate gives. */
export type ErrorCode = ErrorCodeIn<ErrorCategory>;
