import { sum } from "../../kernel/common/collections.ts";
import { type Digest, sha256 } from "../../kernel/common/digest.ts";
import { damaged } from "../catalog/entry.ts";
import { HANDLE_BYTES, type Handles } from "../journal/handles.ts";

/** A frame is: "FGF", a version byte, the head's length, a keyed checksum, the head as JSON, and a body. */
const MAGIC = "FGF";
const FRAME_FORMAT = 1;
const PREAMBLE_BYTES = 8 + HANDLE_BYTES;

const checksum = (handles: Handles, head: Uint8Array): string => handles("frame", sha256(head));

export function encodeFrame(handles: Handles, head: unknown, body: readonly Uint8Array[] = []): Buffer {
  const json = JSON.stringify(head);
  const headBytes = Buffer.byteLength(json);
  const frame = Buffer.allocUnsafe(PREAMBLE_BYTES + headBytes + sum(body, ({ length }) => length));
  frame.write(MAGIC);
  frame.writeUInt8(FRAME_FORMAT, 3);
  frame.writeUInt32LE(headBytes, 4);
  let end = PREAMBLE_BYTES + frame.write(json, PREAMBLE_BYTES);
  frame.write(checksum(handles, frame.subarray(PREAMBLE_BYTES, end)), 8, "hex");
  for (const part of body) {
    frame.set(part, end);
    end += part.length;
  }
  return frame;
}

/** Where the preamble says that the body starts, whatever else is wrong with it. */
export function statedBodyOffset(start: Buffer): number | undefined {
  return start.length < PREAMBLE_BYTES ? undefined : PREAMBLE_BYTES + start.readUInt32LE(4);
}

export function bodyOffset(key: string, start: Buffer): number {
  const offset = statedBodyOffset(start);
  if (offset === undefined || start.toString("latin1", 0, 3) !== MAGIC) throw damaged(key, "is not a frame");
  // A newer frame comes with a newer journal format, which the gate has refused already.
  if (start[3] !== FRAME_FORMAT) throw damaged(key, "has an unknown version");
  return offset;
}

/** `bytes` must reach at least to the body. */
export function decodeHead<T>(handles: Handles, key: string, bytes: Buffer): T {
  const json = bytes.subarray(PREAMBLE_BYTES, bodyOffset(key, bytes));
  if (bytes.toString("hex", 8, PREAMBLE_BYTES) !== checksum(handles, json)) throw damaged(key, "fails its checksum");
  return JSON.parse(json.toString()) as T;
}

/** A frame whose checksum also covers its key and its body. */
export function encodeEnvelope(handles: Handles, key: string, value: unknown, body: Buffer): Buffer {
  return encodeFrame(handles, { key, value, body: sha256(body) }, [body]);
}

export function decodeEnvelope<T>(handles: Handles, key: string, bytes: Buffer): { value: T; body: Buffer } {
  const head = decodeHead<{ key: string; value: T; body: Digest }>(handles, key, bytes);
  const body = bytes.subarray(bodyOffset(key, bytes));
  if (head.key !== key || head.body !== sha256(body)) throw damaged(key, "was changed");
  return { value: head.value, body };
}
