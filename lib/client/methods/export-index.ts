// A person's export has the same files and index, whether the CLI writes a folder or the console a zip.

import type { PersonExport } from "./access-requests.ts";
import type { PersonalRevision } from "./people.ts";

export const EXPORT_INDEX = "index.json";

const EXPORT_FORMAT = 2;
const EXTENSIONS = new Map([
  ["application/json", ".json"],
  ["application/pdf", ".pdf"],
  ["text/plain", ".txt"],
]);

export interface ExportedFile {
  readonly file: string;
  readonly id: string;
  readonly revision: string;
  readonly mediaType: string;
  readonly savedAt: string;
  readonly aboutOthers: boolean;
}

/** Files are numbered, since an id need not be a safe file name. `index` counts from 0. */
export function exportedFile(index: number, item: PersonalRevision, mediaType: string): ExportedFile {
  const { id, revision, savedAt, aboutOthers } = item;
  const file = `${aboutOthers ? "shared-" : ""}${index + 1}${EXTENSIONS.get(mediaType) ?? ".bin"}`;
  return { file, id, revision, mediaType, savedAt: new Date(savedAt).toISOString(), aboutOthers };
}

export function exportIndex(
  { request, listedAt, omissions }: Pick<PersonExport, "request" | "listedAt" | "omissions">,
  files: readonly ExportedFile[],
): string {
  const heading = { format: EXPORT_FORMAT, request, listedAt: new Date(listedAt).toISOString() };
  return JSON.stringify({ ...heading, files, withheld: omissions }, null, 2);
}
