import type { Inferred } from "../../kernel/common/inferred.ts";
import type * as schemas from "../../store/reads/schemas.ts";

export type ArtifactInfo = Inferred<typeof schemas.artifactInfo>;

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
  return Object.assign({}, info, { bytes, text: () => bytes.toString(), json: () => JSON.parse(bytes.toString()) });
}
