import type { ReadableFile } from "../../features/archive/files.ts";

const HINT_LENGTH = 60;
const FILES_PER_FOLDER = 10_000;

/** Only types that no system runs when they are opened. Anything else is `.bin`, and the index has its type. */
const EXTENSIONS = new Map([
  ["application/json", "json"],
  ["application/pdf", "pdf"],
  ["audio/mpeg", "mp3"],
  ["image/gif", "gif"],
  ["image/jpeg", "jpg"],
  ["image/png", "png"],
  ["image/webp", "webp"],
  ["text/markdown", "md"],
  ["video/mp4", "mp4"],
]);

function extensionOf(mediaType: string): string {
  const type = mediaType.replace(/;.*/, "").trim().toLowerCase();
  return EXTENSIONS.get(type) ?? (type.startsWith("text/") ? "txt" : "bin");
}

/** Letters, digits, `_` and `-` alone: no separator, dot or character that a file system treats specially. */
const hintOf = (id: string): string => id.replace(/\W+/g, "-").slice(0, HINT_LENGTH).replace(/^-|-$/g, "");

/** An id is a user's text, so an artifact's name is its `number`, which is unique, and only a hint of the id. */
export function entryName({ kind, id, mediaType, redacted }: ReadableFile, number: number): string {
  const hint = hintOf(id);
  if (kind === "pdf") return `documents/${hint}${redacted ? ".redacted" : ""}.pdf`;
  if (kind !== "artifact") return `${kind}s/${hint}.json`;
  const folder = String(Math.floor(number / FILES_PER_FOLDER)).padStart(3, "0");
  return `artifacts/${folder}/${String(number).padStart(7, "0")}${hint && `-${hint}`}.${extensionOf(mediaType)}`;
}
