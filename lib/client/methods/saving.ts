import { buffer } from "node:stream/consumers";
import { MAX_INLINE_BYTES, MAX_PAYLOADS_BYTES } from "../../app/api/definition/limits.ts";
import type { InputOf } from "../../app/api/registry.ts";
import { at } from "../../kernel/common/collections.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { GivenIdentifier } from "../../store/identifiers/given.ts";
import type { Artifact } from "../calls/artifact.ts";
import { type Content, type EncodedContent, encodeContent } from "../calls/content.ts";
import { readAll } from "../calls/download.ts";
import { type Reference, type ReferenceLike, type RevisionLike, toReference } from "../calls/reference.ts";
import { saveLarge } from "../calls/upload.ts";
import type { Call } from "../transports/transport.ts";

export interface SaveOptions {
  /** Default: `text/plain` for a string, `application/octet-stream` for bytes, `application/json` for other data. */
  readonly mediaType?: string;
  /** What this was made from. Forgetting any of them forgets this too. */
  readonly dependencies?: readonly RevisionLike[];
  /** The people whom it is about, by any identifier. Erasing one of them forgets it, and refuses later saves. */
  readonly about?: readonly GivenIdentifier[];
  /** Makes it about the people whom these are about, at any distance. It does not depend on them, so it outlives them. */
  readonly peopleFrom?: readonly RevisionLike[];
  /**
   * Saves only if this is still the id's latest revision, or with `null` if the id has none. Otherwise the save fails
   * with `not_latest`. An `undefined` from `get` counts as `null`.
   */
  readonly ifLatest?: RevisionLike | null | undefined;
  /** Saves content that a Forget has removed, as a new revision. Deleted or expired content needs no option. */
  readonly evenIfForgotten?: boolean;
}

export interface DeriveOptions extends SaveOptions {
  /** Accept inputs whose generation is already retired, if they survived. */
  readonly rebind?: boolean;
  /** With `people`, the result is about its inputs' people and does not depend on the inputs. See `peopleFrom`. */
  readonly inherit?: "people";
}

export interface SaveItem extends Omit<SaveOptions, "dependencies" | "ifLatest"> {
  readonly id: string;
  readonly content: Content;
  /** A number names an earlier item of the same batch. */
  readonly dependencies?: readonly (RevisionLike | number)[];
}

export interface SavingMethods {
  /** Creates the store if it is new. A payload of any size streams. */
  save(id: string, content: Content, options?: SaveOptions): Promise<Reference>;
  /** Saves all the items or none, in one call and from memory. */
  saveMany(items: readonly SaveItem[]): Promise<Reference[]>;
  /**
   * Reads the inputs, saves what `compute` makes of them, and records them as its dependencies or inherits their people.
   * It fails if an input is forgotten before the save lands. Any other Forget that happens meanwhile leaves it alone.
   */
  derive<const Inputs extends readonly ReferenceLike[]>(
    id: string,
    inputs: Inputs,
    compute: (artifacts: { -readonly [Index in keyof Inputs]: Artifact }) => Content | Promise<Content>,
    options?: DeriveOptions,
  ): Promise<Reference>;
}

type WireItem = InputOf<"save">["items"][number];

const sizeOf = ({ source }: EncodedContent): number => (Buffer.isBuffer(source) ? source.length : source.size);

/**
 * An item as it is sent. Unknown options are kept so that the server refuses them: dropping a misspelt one could lose a
 * dependency.
 */
async function wireItem(
  item: Omit<SaveItem, "content"> & Pick<WireItem, "ifLatest">,
  encoded: EncodedContent,
): Promise<WireItem> {
  const { source } = encoded;
  if (!Buffer.isBuffer(source) && source.size > MAX_PAYLOADS_BYTES) {
    throw invalid("payload_too_large", `"${item.id}" is too large for a batch. Give it to save, which streams.`);
  }
  const bytes = Buffer.isBuffer(source) ? source : await buffer(source.open());
  if (bytes.length !== sizeOf(encoded)) {
    throw invalid("payload_changed", `The payload of "${item.id}" has ${bytes.length} bytes, not ${sizeOf(encoded)}.`);
  }
  return Object.assign({}, item, {
    mediaType: item.mediaType ?? encoded.mediaType,
    payload: { base64: bytes.toString("base64") },
    dependencies: item.dependencies?.map((each) => (typeof each === "number" ? each : toReference(each))),
    peopleFrom: item.peopleFrom?.map((each) => toReference(each)),
  });
}

function conditionOf(options: SaveOptions): WireItem["ifLatest"] {
  const { ifLatest } = options;
  // `get` gives `undefined` for an id with no value. Taken as "no condition", that would lose updates.
  if (ifLatest === undefined) return "ifLatest" in options ? null : undefined;
  return ifLatest === null ? null : toReference(ifLatest);
}

export function savingMethods(call: Call, store: string): SavingMethods {
  const save: SavingMethods["save"] = async (id, content, given = {}) => {
    const options = Object.assign({}, given, { id, ifLatest: conditionOf(given) });
    const encoded = encodeContent(content);
    if (sizeOf(encoded) <= MAX_INLINE_BYTES) {
      const items = [await wireItem(options, encoded)];
      return at((await call("save", { store, items })).references, 0);
    }
    const mediaType = options.mediaType ?? encoded.mediaType;
    const dependencies = options.dependencies?.map((each) => toReference(each));
    const peopleFrom = options.peopleFrom?.map((each) => toReference(each));
    return saveLarge(call, { ...options, store, mediaType, dependencies, peopleFrom }, encoded.source);
  };

  return {
    save,
    async saveMany(given) {
      const items: WireItem[] = [];
      for (const { content, ...item } of given) {
        // The type has no `ifLatest`. One that is given all the same must reach the server, even as `undefined`.
        const ifLatest = conditionOf(item as SaveOptions);
        items.push(await wireItem({ ...item, ifLatest }, encodeContent(content)));
      }
      return (await call("save", { store, items })).references;
    },
    async derive(id, inputs, compute, { rebind, inherit, ...options } = {}) {
      if (inherit !== undefined && inherit !== "people") {
        throw invalid("invalid_input", `inherit can only be "people", and not ${JSON.stringify(inherit)}.`);
      }
      const references = inputs.map((input) => toReference(input));
      // If all have one generation, the first answer shows that all were current, so later pages may rebind past a
      // Forget.
      const areAlike = references.every(({ generation }) => generation === references[0]?.generation);
      const artifacts = await readAll(call, store, references, { rebind }, { rebind: rebind || areAlike });
      const content = await compute(artifacts as Parameters<typeof compute>[0]);
      const link = inherit ? "peopleFrom" : "dependencies";
      return save(id, content, { ...options, [link]: [...references, ...(options[link] ?? [])] });
    },
  };
}
