import type { Artifact, SaveOptions } from "../client-entry.ts";
import { checkFormat, FORMAT } from "./stored.ts";

// A record is one line of JSON, its header, and then each value as the serializer gave it, followed by a line feed.

/** A serializer's name for the encoding, and the bytes. */
export type Serialized = readonly [type: string, bytes: Uint8Array];

interface Header {
  /** Whom the record is about, as the run named them. */
  readonly about: readonly string[];
}

/** Its values are the checkpoint without its channels' values, its metadata, and then one for each of `channels`. */
export interface CheckpointHeader extends Header {
  readonly thread: string | number;
  readonly namespace: string;
  readonly parent?: string | undefined;
  readonly channels: readonly string[];
}

/** One call of `putWrites`. It has a value for each of `channels`. */
export interface WritesHeader extends Header {
  readonly task: string;
  readonly path: string;
  /** Makes each call a revision of its own, so that revisions stay in the order of the calls. */
  readonly nonce: string;
  readonly channels: readonly string[];
}

export interface ThreadRecord<Fields extends Header> {
  readonly header: Fields;
  readonly values: readonly Serialized[];
}

const LINE_FEED = Buffer.from("\n");

export function encodeRecord({ header, values }: ThreadRecord<CheckpointHeader | WritesHeader>): [Buffer, SaveOptions] {
  const sizes = values.map(([type, bytes]) => [type, bytes.length]);
  const firstLine = Buffer.from(`${JSON.stringify({ format: FORMAT, ...header, values: sizes })}\n`);
  const mediaType = values.every(([type]) => type === "json") ? "application/x-ndjson" : "application/octet-stream";
  const content = Buffer.concat([firstLine, ...values.flatMap(([, bytes]) => [bytes, LINE_FEED])]);
  return [content, { mediaType, about: header.about }];
}

export function decodeRecord<Fields extends Header>({ bytes }: Artifact): ThreadRecord<Fields> {
  let end = bytes.indexOf(LINE_FEED);
  const header: Fields & { values: [string, number][] } = checkFormat(JSON.parse(bytes.toString("utf8", 0, end)));
  const values = header.values.map(([type, size]): Serialized => {
    const start = end + 1;
    end = start + size;
    // A copy, since the serializer hands raw bytes on to the graph.
    return [type, new Uint8Array(bytes.subarray(start, end))];
  });
  return { header, values };
}
