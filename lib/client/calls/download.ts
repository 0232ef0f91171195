import { buffer } from "node:stream/consumers";
import { MAX_BATCH } from "../../app/api/definition/limits.ts";
import type { Bytes } from "../../app/api/definition/operation.ts";
import type { OutputOf } from "../../app/api/registry.ts";
import { hasCode } from "../../kernel/errors/errors.ts";
import { checkedText } from "../../kernel/graft/text.ts";
import { verifiedChunks } from "../../storage/catalog/records.ts";
import { getFromLink } from "../transports/links.ts";
import { redownloading } from "../transports/retrying.ts";
import type { Call } from "../transports/transport.ts";
import { type Artifact, type OpenArtifact, toArtifact } from "./artifact.ts";
import type { Reference } from "./reference.ts";

export interface ReadOptions {
  /** Accept references of retired generations. The results carry current ones. */
  readonly rebind?: boolean;
  /** With "skip", forgotten revisions are left out of the results. Default: "fail". */
  readonly forgotten?: "fail" | "skip";
}

type ReceivedArtifact = OutputOf<"read">["artifacts"][number];

const LINK_ATTEMPTS = 2;

export function inlineArtifact(answer: ReceivedArtifact): Artifact | undefined {
  if (!("base64" in answer)) return undefined;
  const { base64, ...info } = answer;
  return toArtifact(info, Buffer.from(base64, "base64"));
}

async function* asBuffers(chunks: Bytes): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
}

export async function openLarge(call: Call, store: string, reference: Reference): Promise<OpenArtifact> {
  // A link stops working when its image is deleted. Asking again gives a link into the new image, or the gate's
  // refusal.
  for (let attempt = 1; ; attempt++) {
    const { link, ...info } = await call("describeArtifact", { store, reference });
    if (!link) return { ...info, body: await call("download", { store, reference }) };
    try {
      const bytes = asBuffers(await getFromLink(call, link));
      const expected = { bucket: "content", key: "The download", size: info.size, sha256: info.sha256 } as const;
      return { ...info, body: checkedText(info.mediaType, verifiedChunks(expected, bytes)) };
    } catch (error) {
      if (attempt === LINK_ATTEMPTS || !hasCode(error, "download_failed")) throw error;
    }
  }
}

export function readLargeWhole(call: Call, store: string, reference: Reference): Promise<Artifact> {
  return redownloading(call.limits, async () => {
    const { body, ...info } = await openLarge(call, store, reference);
    return toArtifact(info, await buffer(body));
  });
}

async function readLarge(call: Call, store: string, reference: Reference, options: ReadOptions): Promise<Artifact[]> {
  try {
    return [await readLargeWhole(call, store, reference)];
  } catch (error) {
    if (!options.rebind || !hasCode(error, "generation_retired")) throw error;
    return readAll(call, store, [reference], options);
  }
}

/** Reads any number of references into memory, in order, in as many calls as their payloads need. */
export async function readAll(
  call: Call,
  store: string,
  references: readonly Reference[],
  options: ReadOptions = {},
  /** The options for every call after the first. */
  later: ReadOptions = options,
): Promise<Artifact[]> {
  const artifacts: Artifact[] = [];
  for (let start = 0, asked = MAX_BATCH; start < references.length; ) {
    const wanted = references.slice(start, start + asked);
    const page = await call("read", { ...(start === 0 ? options : later), store, references: wanted });
    for (const answer of page.artifacts) {
      const artifact = inlineArtifact(answer);
      artifacts.push(...(artifact ? [artifact] : await readLarge(call, store, answer.reference, later)));
    }
    start += page.answered;
    // Asking for far more than fits would have the server look up the same references again and again.
    asked = Math.min(MAX_BATCH, 2 * page.answered);
  }
  return artifacts;
}
