import { isDigest } from "../common/digest.ts";
import { Pacer } from "../ports/turns.ts";
import { assertWithin, type GraftLimits } from "./limits.ts";
import { digestInDecisionKey, OBJECT_KINDS, type ObjectKind } from "./manifest.ts";
import { refusal } from "./refusal.ts";
import { assertEntryType, type SourceFolder } from "./source-folder.ts";

export const MARKER_NAME = "store.json";
export const MARKER = '{"format":"graft-artifacts","version":1}';

const LOCK_NAME = /^(store|[0-9a-f]{64})\.lock$/;

/** The keys of each kind, in the order of the directory. */
export type FolderListing = Record<ObjectKind, string[]>;

function assertKnown(known: boolean, path: string): void {
  if (known) return;
  const cause = path.includes("/staged-")
    ? "It is a write that Graft has not finished. Remove it once no Graft process is using the store."
    : "A Graft store has no place for this name.";
  throw refusal("unknown_entry", path, cause);
}

function checkedRoot(folder: SourceFolder): Set<string> {
  const marker = folder.read(MARKER_NAME, (size) => Math.min(size, MARKER.length + 1));
  if (marker.toString() !== MARKER) {
    throw refusal("invalid_marker", MARKER_NAME, `It must hold exactly ${MARKER}, with no final newline.`);
  }
  const directories = new Set<string>();
  for (const entry of folder.entries()) {
    if (entry.name === MARKER_NAME) continue;
    assertKnown(entry.name === "locks" || OBJECT_KINDS.some((kind) => kind === entry.name), entry.name);
    assertEntryType(entry, entry.name, "directory");
    directories.add(entry.name);
  }
  return directories;
}

function* fileNames(folder: SourceFolder, directory: string, isKnown: (name: string) => boolean): Generator<string> {
  for (const entry of folder.entries(directory)) {
    const path = `${directory}/${entry.name}`;
    assertKnown(isKnown(entry.name), path);
    assertEntryType(entry, path, "file");
    yield entry.name;
  }
}

function* decisionKeys(folder: SourceFolder): Generator<string> {
  for (const stream of folder.entries("decisions")) {
    const path = `decisions/${stream.name}`;
    assertKnown(isDigest(stream.name), path);
    assertEntryType(stream, path, "directory");
    let empty = true;
    for (const name of fileNames(folder, path, (name) => digestInDecisionKey(`${stream.name}/${name}`) !== undefined)) {
      empty = false;
      yield `${stream.name}/${name}`;
    }
    if (empty) throw refusal("invalid_stream", path, "It is a stream directory with no records.");
  }
}

/** Checks the marker and the name and type of every entry. */
export async function listFolder(folder: SourceFolder, limits: GraftLimits): Promise<FolderListing> {
  const pacer = new Pacer();
  const directories = checkedRoot(folder);
  if (directories.has("locks")) {
    for (const _ of fileNames(folder, "locks", (name) => LOCK_NAME.test(name))) if (pacer.due) await pacer.rest();
  }
  const listing: FolderListing = { content: [], decisions: [], revisions: [], selections: [] };
  let count = 0;
  for (const kind of OBJECT_KINDS.filter((each) => directories.has(each))) {
    const keys = kind === "decisions" ? decisionKeys(folder) : fileNames(folder, kind, isDigest);
    for (const key of keys) {
      assertWithin(limits, "maxObjects", ++count, kind);
      listing[kind].push(key);
      if (pacer.due) await pacer.rest();
    }
  }
  return listing;
}

export function assertSameListing(before: FolderListing, after: FolderListing): void {
  for (const kind of OBJECT_KINDS) {
    const [old, now] = [before[kind], after[kind]];
    if (old.length === now.length && old.every((key, index) => key === now[index])) continue;
    const gone = new Set(old);
    const changed = now.find((key) => !gone.delete(key)) ?? [...gone][0];
    if (changed === undefined) continue;
    const cause = "It came or went while the store was read. Stop its writers first.";
    throw refusal("source_changed", `${kind}/${changed}`, cause);
  }
}
