import { decodeJwt } from "jose/jwt/decode";
import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import type { Receipt } from "../../features/receipts/receipt.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import type { Call } from "../transports/transport.ts";
import type { RequestLike } from "./requests.ts";

export type { Receipt };
export type StoreEvent = OutputOf<"listEvents">["items"][number];
export type EventFilter = Omit<InputOf<"listEvents">, "store" | "after" | "limit">;

export interface SignedReceipt {
  /** What to keep, and what `verifyReceipt` takes. */
  readonly jws: string;
  /** What it says, decoded but not verified. */
  readonly receipt: Receipt;
}

export interface ReceiptMethods {
  /** One for each finished pass, first pass first. Only a request that met a hold has several. */
  receipts(request: RequestLike): Promise<SignedReceipt[]>;
  /** What the journal records, as events with their actors, counts and requests. Newest first. */
  events(filter?: EventFilter): AsyncIterable<StoreEvent>;
  /** The lines that `verifyJournal` takes: every entry, then a signed seal. */
  exportJournal(): AsyncIterable<string>;
}

export function receiptMethods(call: Call, store: string): ReceiptMethods {
  return {
    async receipts(given) {
      const request = typeof given === "string" ? given : given.id;
      const { receipts } = await call("getReceipts", { store, request });
      return receipts.map((jws) => ({ jws, receipt: decodeJwt<Receipt>(jws) }));
    },
    events: (filter) => allPages((after?: number) => call("listEvents", { ...filter, store, after })),
    exportJournal: () => allPages((after?: number) => call("exportJournal", { store, after })),
  };
}
