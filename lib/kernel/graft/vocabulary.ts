// The client uses this file. Unlike `{ z }`, this form lets its bundle leave out the rest of zod.

import * as z from "zod";
import { DIGEST_PATTERN, sha256 } from "../common/digest.ts";
import type { Inferred } from "../common/inferred.ts";
import { issueInWords } from "../common/issue-words.ts";
import { type ForgetgateError, invalid } from "../errors/errors.ts";
import { canonicalJson } from "./canonical.ts";
import { parseJson } from "./document.ts";
import { dedupeReferences, type Reference, referenceKey } from "./reference.ts";
import { encodeRevision } from "./revision.ts";

const RELEASE_FORMAT = "graft-vocabulary-release/1";
const MAX_DICTIONARIES = 498;
const MAX_SOURCE_BYTES = 2 ** 20;
const JSON_TYPE = "application/json";

/** The parts of a release as bytes, or as references to them. Dictionaries are in the order of the bindings file. */
export interface ReleaseParts<Part = Uint8Array> {
  readonly bindings: Part;
  readonly vocabulary: Part;
  readonly dictionaries: readonly { readonly source: Part; readonly export: Part }[];
  readonly context: Part;
}

export type ReleaseReferences = Inferred<typeof ROOT>["references"];

interface ReleaseSave {
  readonly id: string;
  readonly mediaType: string;
  readonly payload: Uint8Array;
  readonly dependencies: Reference[];
}

export interface ReleasePlan {
  /** In order, with the root last. */
  readonly saves: ReleaseSave[];
  /** The selection with this as its only root identifies the release. */
  readonly root: Reference;
}

const digest = z.string().regex(DIGEST_PATTERN);
const reference = z.strictObject({ id: z.string(), revision: digest });

const BINDINGS = z.object({
  format: z.literal("graft-bindings/1"),
  release: z.string(),
  vocabulary: z.object({ sha256: digest }),
  dictionaries: z
    .array(z.object({ id: z.string(), sha256: digest }))
    .min(1)
    .max(MAX_DICTIONARIES),
});

const VOCABULARY = z.object({ format: z.literal("graft-vocabulary/1") });

const ROOT = z.strictObject({
  format: z.literal(RELEASE_FORMAT),
  references: z.strictObject({
    bindings: reference,
    vocabulary: reference,
    dictionaries: z
      .array(z.strictObject({ id: z.string(), source: reference, export: reference }))
      .min(1)
      .max(MAX_DICTIONARIES),
    context: reference,
  }),
});

function badRelease(message: string): ForgetgateError {
  return invalid("invalid_release", message);
}

function parseAs<Value>(schema: z.ZodType<Value>, bytes: Uint8Array, what: string): Value {
  const result = schema.safeParse(parseJson(bytes, what).value, { error: issueInWords });
  if (!result.success) throw badRelease(`The ${what} is not valid.\n${z.prettifyError(result.error)}`);
  return result.data;
}

function assertSourceSize(bytes: Uint8Array, what: string): void {
  if (bytes.length === 0 || bytes.length > MAX_SOURCE_BYTES) throw badRelease(`The ${what} must be 1 byte to 1 MiB.`);
}

function assertPinned(bytes: Uint8Array, pinned: string | undefined, what: string): void {
  assertSourceSize(bytes, what);
  if (sha256(bytes) !== pinned) throw badRelease(`The ${what} does not match its sha256 in the bindings file.`);
}

/** Checks the sources against the bindings file, and gives the names that it holds. */
export function checkReleaseSources(parts: ReleaseParts): { release: string; dictionaryIds: string[] } {
  assertSourceSize(parts.bindings, "bindings file");
  const { release, vocabulary, dictionaries } = parseAs(BINDINGS, parts.bindings, "bindings file");
  assertPinned(parts.vocabulary, vocabulary.sha256, "vocabulary file");
  parseAs(VOCABULARY, parts.vocabulary, "vocabulary file");
  if (parts.dictionaries.length !== dictionaries.length) {
    throw badRelease(`The bindings file lists ${dictionaries.length} dictionaries, not ${parts.dictionaries.length}.`);
  }
  for (const [index, { source }] of parts.dictionaries.entries()) {
    assertPinned(source, dictionaries[index]?.sha256, `source of dictionary ${index + 1}`);
  }
  return { release, dictionaryIds: dictionaries.map(({ id }) => id) };
}

/** Every part but the root, in the order of the root's dependencies. */
function partsOf({ bindings, vocabulary, context, dictionaries }: ReleaseReferences): Reference[] {
  return [bindings, vocabulary, context, ...dictionaries.flatMap((each) => [each.source, each.export])];
}

/** The saves that store a release which Graft has authored. Its name is `release` in the bindings file. */
export function planRelease(parts: ReleaseParts): ReleasePlan {
  const { release, dictionaryIds } = checkReleaseSources(parts);
  const saves: ReleaseSave[] = [];
  const save = (id: string, mediaType: string, payload: Uint8Array, dependencies: Reference[] = []): Reference => {
    saves.push({ id, mediaType, payload, dependencies });
    const document = encodeRevision({ id, payload: sha256(payload), size: payload.length, mediaType, dependencies });
    return { id, revision: sha256(document) };
  };
  const references: ReleaseReferences = {
    bindings: save(`${release}:bindings`, JSON_TYPE, parts.bindings),
    vocabulary: save(`${release}:vocabulary`, JSON_TYPE, parts.vocabulary),
    dictionaries: parts.dictionaries.map((dictionary, index) => ({
      id: dictionaryIds[index] as string,
      source: save(`${release}:dictionary:${index + 1}`, "application/yaml", dictionary.source),
      export: save(`${release}:export:${index + 1}`, JSON_TYPE, dictionary.export),
    })),
    context: save(`${release}:context`, "text/markdown", parts.context),
  };
  const root = save(release, JSON_TYPE, canonicalJson({ format: RELEASE_FORMAT, references }), partsOf(references));
  return { saves, root };
}

/** The root of the release that a selection identifies. */
export function releaseRootOf({ roots }: { readonly roots: readonly Reference[] }): Reference {
  const [root] = roots;
  if (!root || roots.length > 1) throw badRelease("The selection of a release has exactly one root.");
  return root;
}

/** Parses a root's payload, and checks that its dependencies are the parts that it names. */
export function parseReleaseRoot(payload: Uint8Array, dependencies: readonly Reference[]): ReleaseReferences {
  const { references } = parseAs(ROOT, payload, "release root");
  const named = new Set(dedupeReferences(partsOf(references)).map(referenceKey));
  const declared = new Set(dependencies.map(referenceKey));
  if (named.size !== declared.size || [...named].some((key) => !declared.has(key))) {
    throw badRelease("The dependencies of the release root are not the parts that it names.");
  }
  return references;
}

/** The roots that forget a whole release. Exports and the context declare no dependencies, so each must be named. */
export function allReleaseParts(root: Reference, references: ReleaseReferences): Reference[] {
  return dedupeReferences([root, ...partsOf(references)]);
}
