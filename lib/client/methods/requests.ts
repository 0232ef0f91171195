import type { InputOf } from "../../app/api/registry.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import {
  type Approver,
  type Explanation,
  type FollowOptions,
  follow,
  type Request,
  unlessStopped,
  type WaitForOptions,
  type WaitOptions,
} from "../calls/follow.ts";
import { type Roots, wireRoots } from "../calls/roots.ts";
import type { Call } from "../transports/transport.ts";
import { idOf } from "./id-of.ts";

export type { Approver, Explanation, Request, Roots, WaitOptions };

export type RequestLike = string | Request;

export type ForgetOptions = Omit<InputOf<"forget">, "store" | "roots"> &
  FollowOptions & {
    /** A repeat with the same key follows the first call's request and makes no second one. */
    readonly idempotencyKey?: string;
  };

/** `reasonCode` says why, and is kept for good. */
export type EndOptions = Pick<InputOf<"reject">, "reasonCode">;

export type VerifyOptions = Omit<InputOf<"cleanup">, "store">;

export interface RequestMethods {
  /** What a Forget would remove, why, and what would stay. It changes nothing. */
  preview(roots: Roots, options?: { readonly limit?: number }): Promise<Explanation>;
  /**
   * Requests a Forget, and returns it once it awaits approval. With `approve` it goes on until the request is
   * complete or held. It throws if the request fails or is blocked.
   */
  forget(roots: Roots, options?: ForgetOptions): Promise<Request>;
  /**
   * Removes the bytes of deleted items, drops orphans and packs recent writes. References stay valid. It returns when
   * all that is complete, and throws if any of it is blocked.
   */
  cleanup(options?: WaitOptions & VerifyOptions): Promise<Request>;
  request(request: RequestLike): Promise<Request>;
  /** Newest first. */
  requests(): AsyncIterable<Request>;
  explain(request: RequestLike, options?: { readonly limit?: number }): Promise<Explanation>;
  /** Approves the effect in the given request's preview, or the `effect` of an explanation. */
  approve(request: RequestLike, approval?: Partial<Pick<InputOf<"approve">, "effect" | "scope">>): Promise<Request>;
  reject(request: RequestLike, options?: EndOptions): Promise<Request>;
  cancel(request: RequestLike, options?: EndOptions): Promise<Request>;
  /** Tries a held or blocked request again now. */
  retry(request: RequestLike): Promise<Request>;
  /** Adds the damaged objects that block a Forget to its roots. The larger effect needs approval. */
  includeDamage(request: RequestLike): Promise<Request>;
  /** The request once it has ended, or waits for a person, a hold or a retry. Check its `status`. */
  waitFor(request: RequestLike, options?: WaitForOptions): Promise<Request>;
}

export function requestMethods(call: Call, store: string): RequestMethods {
  const path = (request: RequestLike): { store: string; request: string } => ({ store, request: idOf(request) });
  const waitFor: RequestMethods["waitFor"] = (request, options) => follow(call, store, idOf(request), options);
  return {
    waitFor,
    preview: async (roots, options) => call("preview", { ...options, store, roots: wireRoots(roots) }),
    async forget(roots, { approve, onProgress, onStreams, idempotencyKey, ...fields } = {}) {
      const request = await call("forget", { ...fields, store, roots: wireRoots(roots) }, { idempotencyKey });
      return unlessStopped(await waitFor(request, { approve, onProgress, onStreams }));
    },
    async cleanup(options) {
      const cleanup = unlessStopped(await waitFor(await call("cleanup", { store, verify: options?.verify }), options));
      if (cleanup.deletionPass) unlessStopped(await waitFor(cleanup.deletionPass, options));
      return cleanup;
    },
    async request(request) {
      const { atRest: _atRest, ...view } = await call("getRequest", path(request));
      return view;
    },
    requests: () => allPages((after?: string) => call("listRequests", { store, after })),
    explain: (request, options) => call("explainRequest", { ...options, ...path(request) }),
    async approve(request, { effect = typeof request === "string" ? undefined : request.preview?.effect, scope } = {}) {
      if (!effect) throw invalid("effect_missing", "An approval names the effect that was shown. Get it from explain.");
      return call("approve", { ...path(request), effect, scope });
    },
    reject: (request, options) => call("reject", { ...path(request), reasonCode: options?.reasonCode }),
    cancel: (request, options) => call("cancel", { ...path(request), reasonCode: options?.reasonCode }),
    retry: (request) => call("retryRequest", path(request)),
    includeDamage: (request) => call("includeDamage", path(request)),
  };
}
