import type { Readable } from "node:stream";
import type { Digest } from "../common/digest.ts";
import type { Inferred } from "../common/inferred.ts";
import type * as schemas from "./schemas.ts";

export interface ByteRange {
  readonly offset: number;
  /** At least 1. A range that runs past the end is cut short, to nothing if it starts there. */
  readonly length: number;
}

/** The chunk is valid only during the call. `offset` counts from the first byte asked for. */
export type Visit = (chunk: Buffer, offset: number) => void;

export interface ListedObject {
  readonly key: string;
  readonly size: number;
}

export type KeyFilter = (key: string) => boolean;

export interface PutOptions {
  /** Leave an existing object alone. A retried request can meet its own write, so "exists" may mean "yours". */
  readonly ifAbsent?: boolean;
  /** The body's digest, for stores that verify it in transit. */
  readonly sha256?: Digest;
  readonly signal?: AbortSignal;
}

export interface FolderOptions {
  /** The caller deletes nothing, so a folder that holds only an unfinished upload may be left out. That saves a request. */
  readonly skipsUploads?: boolean;
}

export interface EraseOptions {
  /** The caller will erase the same keys again, so this call need not look whether they have gone. */
  readonly isProvisional?: boolean;
}

/**
 * One bucket. Keys are ASCII letters, digits and `._-`, joined by `/`. A write is atomic and durable once it
 * resolves. Only an object that is really absent gives `undefined`; every other fault throws.
 */
export interface ObjectStore {
  /** The caller may use the body's memory again once this resolves. */
  put(key: string, body: Uint8Array, options?: PutOptions): Promise<"written" | "exists">;
  /** Stores nothing unless the body ends, without an error, after exactly `size` bytes. */
  putStream(key: string, body: AsyncIterable<Uint8Array>, size: number, signal?: AbortSignal): Promise<void>;
  /** The caller owns the buffer, and may change it. */
  get(key: string, range?: ByteRange): Promise<Buffer | undefined>;
  /** Shows the bytes to `visit` in order, without keeping them. False if the object is absent. */
  scan(key: string, visit: Visit, range?: ByteRange): Promise<boolean>;
  /** The caller consumes or destroys the stream. */
  getStream(key: string): Promise<Readable | undefined>;
  /** Copies inside the provider, from this or a sibling bucket. False if the source is absent. */
  copy(source: ObjectStore, sourceKey: string, key: string): Promise<boolean>;
  /** Every object below a prefix that ends in `/`, in key order. Throws rather than return part of a listing. */
  list(prefix: string): Promise<ListedObject[]>;
  /** The names one level below a prefix ("" or ending in `/`) under which anything remains, old versions included. */
  folders(prefix: string, options?: FolderOptions): Promise<string[]>;
  /**
   * Erases all below a prefix that ends in `/`: objects, versions, delete markers, unfinished uploads and
   * temporary files. Resolves only after a fresh listing finds nothing, with the number of things erased. With
   * `only`, it erases just the keys that pass, which it also asks about the names of temporary files.
   */
  purge(prefix: string, only?: KeyFilter): Promise<number>;
  /** Erases these objects with all their versions, at a cost that follows their number. Resolves only once each is seen to be absent. */
  erase(keys: readonly string[], options?: EraseOptions): Promise<void>;
  /** A presigned URL. Absent where bytes can only move through our own process. */
  presign?(request: PresignRequest): Promise<PresignedLink>;
}

export type PresignRequest = { readonly key: string; readonly seconds: number } & (
  | { readonly method: "GET" }
  | { readonly method: "PUT"; readonly size: number; readonly sha256: Digest }
);

export type PresignedLink = Inferred<typeof schemas.link>;
