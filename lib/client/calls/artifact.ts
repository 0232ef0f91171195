import type { Reference } from "./reference.ts";

export interface ArtifactInfo {
  readonly reference: Reference;
  /** Opaque, and the same in every generation. File outside copies under it: purge calls name it. */
  readonly key: string;
  readonly mediaType: string;
  readonly size: number;
  /** Of the payload. */
  readonly sha256: string;
  readonly dependencies: readonly Reference[];
}

export interface Artifact extends ArtifactInfo {
  readonly bytes: Buffer;
  text(): string;
  json<Value = unknown>(): Value;
}

export interface OpenArtifact extends ArtifactInfo {
  /** Ends in an error, short of its last chunk, if the bytes do not match their digest. */
  readonly body: AsyncIterable<Uint8Array>;
}

export function toArtifact(info: ArtifactInfo, bytes: Buffer): Artifact {
  return { ...info, bytes, text: () => bytes.toString(), json: () => JSON.parse(bytes.toString()) };
}
