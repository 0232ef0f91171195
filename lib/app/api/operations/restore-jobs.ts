import { z } from "zod";
import * as erased from "../../../features/restore-jobs/erased-since.ts";
import * as finished from "../../../features/restore-jobs/finished.ts";
import * as purges from "../../../features/restore-jobs/purges-since.ts";
import * as schemas from "../../../features/restore-jobs/schemas.ts";
import { getRequest } from "../../../forget/requests/request-table.ts";
import { requestView } from "../../../forget/requests/schemas.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { defineOperation } from "../definition/operation.ts";

const JOBS = ["restore", "admin"] as const;

export const handleOf = defineOperation({
  summary: "Gives the handle of each identifier, by which purge calls name its person",
  method: "POST",
  path: "/stores/{store}/people/handles",
  access: ["read", "write", "restore"],
  input: z.strictObject({ store, identifiers: schemas.identifiers }),
  output: z.object({ handles: z.array(z.string()) }),
  handler: async (ctx, _caller, { store, identifiers }) => ({
    handles: await erased.handlesOfPeople(ctx, store, identifiers),
  }),
});

export const erasedAmong = defineOperation({
  summary: "Says which of some people have been erased since a mark, whether or not the store ever held them",
  method: "POST",
  path: "/stores/{store}/people/erased",
  access: JOBS,
  input: schemas.erasedQuestion,
  output: schemas.erasedAnswer,
  handler: (ctx, _caller, input) => erased.erasedAmong(ctx, input),
});

export const purgesSince = defineOperation({
  summary: "Lists the keys and people that have been removed since a mark, oldest first",
  method: "GET",
  path: "/stores/{store}/purges",
  access: JOBS,
  input: schemas.purgesQuestion,
  output: schemas.purgesPage,
  handler: (ctx, _caller, input) => purges.purgesSince(ctx, input),
});

export const replayPurges = defineOperation({
  summary: "Sends a destination its purge calls again, from a mark on",
  method: "POST",
  path: "/stores/{store}/destinations/replay",
  access: JOBS,
  input: schemas.replayOrder,
  output: requestView,
  handler: (ctx, caller, input) => purges.replayPurges(ctx, input, caller.principal),
  replay: { remember: ({ id }) => id, recall: (ctx, _input, id) => getRequest(ctx, id) },
});

export const recordRestore = defineOperation({
  summary:
    "Records that a job has applied the removals between two marks to a restored copy, and signs a statement of it",
  method: "POST",
  path: "/stores/{store}/restores",
  access: JOBS,
  input: schemas.finishedRestore,
  output: schemas.signedRestore,
  handler: (ctx, caller, input) => finished.recordRestore(ctx, input, caller.principal),
  replay: { remember: ({ id }) => id, recall: (ctx, { store }, id) => finished.recordedRestore(ctx, store, id) },
});

export const listRestores = defineOperation({
  summary: "Lists the signed statements of restore jobs, oldest first",
  method: "GET",
  path: "/stores/{store}/restores",
  access: [...JOBS, "approve", "audit"],
  input: z.object({ store, after: z.string().max(128).optional() }),
  output: z.object({ items: z.array(schemas.signedRestore), next: z.string().optional() }),
  handler: (ctx, _caller, { store, after }) => finished.listRestores(ctx, store, after),
});
