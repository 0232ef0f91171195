import { MAX_CAUTIONED, MAX_DECISIONS } from "../../app/api/definition/limits.ts";
import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import type { Review } from "../calls/follow.ts";
import { collect, inBatches } from "../calls/pages.ts";
import type { Call } from "../transports/transport.ts";
import { idOf } from "./id-of.ts";
import type { EndOptions, Request, RequestLike } from "./requests.ts";

export type { Review };

export type RegisterEntry = OutputOf<"getRegisterEntry">;
export type OutsideSystem = OutputOf<"listRequestSystems">["systems"][number];
export type RegisterQuery = Omit<InputOf<"listRegister">, "store" | "after">;
/** A request as it now stands, or the `error` with which it was refused. */
export type Decided = OutputOf<"approveMany">["items"][number];

export interface RegisterMethods {
  /** The store's Forgets, newest first by default, with their due dates and an outcome for each person. */
  register(query?: RegisterQuery): AsyncIterable<RegisterEntry>;
  registerEntry(request: RequestLike): Promise<RegisterEntry>;
  /** Where each outside system stands with a Forget now. */
  requestSystems(request: RequestLike): Promise<OutsideSystem[]>;
  /** CSV for an auditor, with one row for each person and no free text. */
  exportRegister(query?: RegisterQuery): Promise<string>;
  /** Records the one extension that the request's regime allows. */
  extend(
    request: RequestLike,
    options?: Pick<InputOf<"extendDeadline">, "notifiedAt" | "timeZone">,
  ): Promise<RegisterEntry>;
  /** Each request with what is held of it now, and the names of the streams that its approval would take. `cautions` adds its preview's warnings. */
  reviewMany(requests: readonly RequestLike[], options?: Pick<InputOf<"reviewMany">, "cautions">): Promise<Review[]>;
  /** Approves the effect in each request's preview. Those of one call share a replacement. */
  approveMany(requests: readonly Request[], options?: Pick<InputOf<"approveMany">, "scope">): Promise<Decided[]>;
  rejectMany(requests: readonly RequestLike[], options?: EndOptions): Promise<Decided[]>;
  cancelMany(requests: readonly RequestLike[], options?: EndOptions): Promise<Decided[]>;
}

/** Matches no effect, so that a request with no preview is refused by itself and not with its whole batch. */
const UNMATCHABLE_EFFECT = "0".repeat(64);

function inRuns<Item, Answer>(
  items: Item[],
  send: (run: Item[]) => Promise<{ items: Answer[] }>,
  size = MAX_DECISIONS,
): Promise<Answer[]> {
  return inBatches(items, async (run) => (await send(run)).items, size);
}

export function registerMethods(call: Call, store: string): RegisterMethods {
  return {
    register: (query) => allPages((after?: string) => call("listRegister", { ...query, store, after })),
    registerEntry: (request) => call("getRegisterEntry", { store, request: idOf(request) }),
    requestSystems: async (request) => (await call("listRequestSystems", { store, request: idOf(request) })).systems,
    async exportRegister(query) {
      const pages = allPages(async (after?: string) => {
        const { csv, next } = await call("exportRegister", { ...query, store, after });
        return { items: [csv], next };
      });
      return (await collect(pages)).join("");
    },
    extend: (request, options) => call("extendDeadline", { ...options, store, request: idOf(request) }),
    reviewMany: (given, { cautions } = {}) =>
      inRuns(
        given.map(idOf),
        (requests) => call("reviewMany", { store, requests, cautions }),
        cautions ? MAX_CAUTIONED : MAX_DECISIONS,
      ),
    approveMany: (requests, options) =>
      inRuns(
        requests.map(({ id, preview }) => ({ id, effect: preview?.effect ?? UNMATCHABLE_EFFECT })),
        (approvals) => call("approveMany", { ...options, store, approvals }),
      ),
    rejectMany: (given, options) =>
      inRuns(given.map(idOf), (requests) => call("rejectMany", { ...options, store, requests })),
    cancelMany: (given, options) =>
      inRuns(given.map(idOf), (requests) => call("cancelMany", { ...options, store, requests })),
  };
}
