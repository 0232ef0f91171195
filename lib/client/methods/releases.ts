import type { OutputOf } from "../../app/api/registry.ts";
import { type Reference as Revision, referenceKey } from "../../kernel/graft/reference.ts";
import type { ReleaseParts } from "../../kernel/graft/vocabulary.ts";
import { readAll } from "../calls/download.ts";
import type { Reference } from "../calls/reference.ts";
import type { Call } from "../transports/transport.ts";

export interface Release extends ReleaseParts<Buffer> {
  readonly root: Reference;
  readonly dictionaries: readonly { readonly id: string; readonly source: Buffer; readonly export: Buffer }[];
}

export interface ReleaseMethods {
  /** Stores a vocabulary release that Graft has authored. The selection identifies it from then on. */
  saveRelease(parts: ReleaseParts): Promise<OutputOf<"saveRelease">>;
  /** Reads a release, and checks its sources against its bindings file. */
  readRelease(selection: string): Promise<Release>;
  /** The revisions to give to `forget`: some parts declare no dependencies, so each must be named. */
  releaseParts(selection: string): Promise<Revision[]>;
}

const encode = (bytes: Uint8Array): string => Buffer.from(bytes).toString("base64");

export function releaseMethods(call: Call, store: string): ReleaseMethods {
  return {
    saveRelease: async ({ bindings, vocabulary, dictionaries, context }) =>
      call("saveRelease", {
        store,
        bindings: encode(bindings),
        vocabulary: encode(vocabulary),
        dictionaries: dictionaries.map((each) => ({ source: encode(each.source), export: encode(each.export) })),
        context: encode(context),
      }),
    async readRelease(selection) {
      const { root, references, parts } = await call("describeRelease", { store, selection });
      const wanted = parts.map((part) => ({ ...root, ...part }));
      const artifacts = await readAll(call, store, wanted, { rebind: true });
      const payloads = new Map(artifacts.map(({ reference, bytes }) => [referenceKey(reference), bytes]));
      const bytesOf = (part: Revision): Buffer => payloads.get(referenceKey(part)) as Buffer;
      const release: Release = {
        root,
        bindings: bytesOf(references.bindings),
        vocabulary: bytesOf(references.vocabulary),
        dictionaries: references.dictionaries.map((each) => ({
          id: each.id,
          source: bytesOf(each.source),
          export: bytesOf(each.export),
        })),
        context: bytesOf(references.context),
      };
      (await import("../../kernel/graft/vocabulary.ts")).checkReleaseSources(release);
      return release;
    },
    releaseParts: async (selection) => (await call("describeRelease", { store, selection })).parts,
  };
}
