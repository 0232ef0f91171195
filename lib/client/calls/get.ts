import { MAX_BATCH } from "../../app/api/definition/limits.ts";
import { hasCode } from "../../kernel/errors/errors.ts";
import type { Call } from "../transports/transport.ts";
import type { Artifact } from "./artifact.ts";
import { inlineArtifact, readLargeWhole } from "./download.ts";
import type { Reference } from "./reference.ts";

const MOST_TRIES = 5;

/** A large payload is read in a second call, by which time it may be gone. The id is then asked for again. */
async function getLarge(call: Call, store: string, first: Reference): Promise<Artifact | undefined> {
  for (let reference = first, tries = 1; ; tries++) {
    try {
      return await readLargeWhole(call, store, reference);
    } catch (error) {
      if (tries === MOST_TRIES || !hasCode(error, "forgotten", "generation_retired")) throw error;
    }
    const [answer] = (await call("get", { store, ids: [first.id] })).artifacts;
    if (!answer || "base64" in answer) return answer ? inlineArtifact(answer) : undefined;
    reference = answer.reference;
  }
}

/** The current artifacts of any number of ids, in order, in as many calls as their payloads need. */
export async function getAll(call: Call, store: string, ids: readonly string[]): Promise<(Artifact | undefined)[]> {
  const found: (Artifact | undefined)[] = [];
  for (let asked = MAX_BATCH; found.length < ids.length; ) {
    const { artifacts } = await call("get", { store, ids: ids.slice(found.length, found.length + asked) });
    for (const answer of artifacts) {
      found.push(answer ? (inlineArtifact(answer) ?? (await getLarge(call, store, answer.reference))) : undefined);
    }
    asked = Math.min(MAX_BATCH, 2 * artifacts.length);
  }
  return found;
}
