import { buffer } from "node:stream/consumers";
import type { InputOf, OperationName, OutputOf } from "../../app/api/registry.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import type { GivenIdentifier } from "../../store/identifiers/given.ts";
import { follow, type Request, unlessStopped, type WaitOptions } from "../calls/follow.ts";
import type { Call, CallOptions } from "../transports/transport.ts";
import { idOf } from "./id-of.ts";

export type DocumentRecord = OutputOf<"getDocument">;
export type DocumentSummary = OutputOf<"listDocuments">["items"][number];
export type FoundDocument = OutputOf<"findDocuments">["items"][number];
export type DocumentTrail = OutputOf<"getTrail">;
export type TrailEvent = OutputOf<"recordEvent">;
export type FinishedDocument = OutputOf<"finishDocument">;
export type MessageRecord = OutputOf<"getMessage">;
export type MessageSummary = OutputOf<"recordMessage">;

/** A document or a message, or its id. */
export type RecordLike = string | { readonly id: string };

type InputFields<Name extends OperationName, Given extends string = never> = Omit<InputOf<Name>, "store" | Given>;
type Once = Pick<CallOptions, "idempotencyKey">;

interface FindOptions {
  /** In which a date is meant. Default: UTC. */
  readonly timeZone?: string | undefined;
  /** Called with each number of damaged documents that could not be searched. */
  readonly onUnreadable?: (count: number) => void;
}

export interface DocumentMethods {
  readonly documents: {
    create(document: InputFields<"createDocument">, options?: Once): Promise<DocumentRecord>;
    /** Appends to the trail. */
    record(document: RecordLike, event: InputFields<"recordEvent", "document">, options?: Once): Promise<TrailEvent>;
    /** Closes the trail. Hand each of the `parties` their certificate: a redaction takes the store's disclosures. */
    finish(document: RecordLike, outcome: InputFields<"finishDocument", "document">): Promise<FinishedDocument>;
    void(document: RecordLike, details?: InputFields<"voidDocument", "document">): Promise<FinishedDocument>;
    get(document: RecordLike): Promise<DocumentRecord>;
    /** The evidence alone, which names nobody, with the holds on the document and any redaction that is pending. */
    trail(document: RecordLike): Promise<DocumentTrail>;
    /** Newest first: by date, code or id, and for a caller who may read by title or signer. With no text, all. */
    find(text?: string, options?: FindOptions): AsyncIterable<FoundDocument>;
    /** Oldest first. With `subject`, the documents that erasing this person would redact. */
    list(query?: { readonly subject?: GivenIdentifier }): AsyncIterable<DocumentSummary>;
    /** The sealed PDF, which is recorded as an outside copy, or, after the redaction, the redacted one. */
    pdf(document: RecordLike): Promise<Buffer>;
    /** `path` is the PDF's address below the API's URL. */
    link(
      document: RecordLike,
      link: InputFields<"createSignerLink", "document">,
    ): Promise<OutputOf<"createSignerLink"> & { path: string }>;
  };
  readonly messages: {
    record(message: InputFields<"recordMessage">, options?: Once): Promise<MessageSummary>;
    delivered(message: RecordLike): Promise<MessageSummary>;
    get(message: RecordLike): Promise<MessageRecord>;
    list(): AsyncIterable<MessageSummary>;
  };
  /** Removes the personal part of finished documents and of messages. It returns once that is complete or held. */
  redact(
    records: readonly RecordLike[],
    options: InputFields<"redact", "records"> & WaitOptions & Once,
  ): Promise<Request>;
}

export function documentMethods(call: Call, store: string): DocumentMethods {
  const path = (document: RecordLike): { store: string; document: string } => ({ store, document: idOf(document) });
  return {
    documents: {
      create: (document, options) => call("createDocument", { ...document, store }, options),
      record: (document, event, options) => call("recordEvent", { ...event, ...path(document) }, options),
      finish: (document, outcome) => call("finishDocument", { ...outcome, ...path(document) }),
      void: (document, details) => call("voidDocument", { ...details, ...path(document) }),
      get: (document) => call("getDocument", path(document)),
      trail: (document) => call("getTrail", path(document)),
      find: (text, { timeZone, onUnreadable } = {}) =>
        allPages(async (after?: string) => {
          const page = await call("findDocuments", { store, text, timeZone, after });
          if (page.unreadable > 0) onUnreadable?.(page.unreadable);
          return page;
        }),
      list: (query) => allPages((after?: string) => call("listDocuments", { ...query, store, after })),
      pdf: async (document) => buffer(await call("downloadCopy", path(document))),
      async link(document, fields) {
        const link = await call("createSignerLink", { ...fields, ...path(document) });
        return { ...link, path: `/v1/public/signed.pdf?token=${link.token}` };
      },
    },
    messages: {
      record: (message, options) => call("recordMessage", { ...message, store }, options),
      delivered: (message) => call("markDelivered", { store, message: idOf(message) }),
      get: (message) => call("getMessage", { store, message: idOf(message) }),
      list: () => allPages((after?: string) => call("listMessages", { store, after })),
    },
    async redact(records, { reason, note, onProgress, idempotencyKey }) {
      const { id } = await call("redact", { store, records: records.map(idOf), reason, note }, { idempotencyKey });
      return unlessStopped(await follow(call, store, id, { onProgress }));
    },
  };
}
