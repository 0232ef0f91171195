import type { ArchiveFile } from "../../features/archive/files.ts";
import { count } from "../../kernel/common/count.ts";

export const ARCHIVE_FORMAT = "forgetgate-archive/1";

/** Something that the store has, or had, and the archive lacks. */
export interface LeftOutFile extends Pick<ArchiveFile, "kind" | "id" | "revision"> {
  /** An error's code, such as `damaged`. */
  readonly reason: string;
  /** An entry that had begun before the fault showed. It is cut short, and its bytes may be wrong. */
  readonly brokenFile?: string | undefined;
}

export interface ArchiveSummary {
  readonly format: typeof ARCHIVE_FORMAT;
  readonly store: string;
  /** The id of the outside copy that it is recorded as. */
  readonly copy: string;
  readonly generation: number;
  readonly startedAt: number;
  readonly documents: number;
  readonly pdfs: number;
  readonly messages: number;
  readonly artifacts: number;
  /** The caller lacks the role `read`, so the archive lacks the ordinary artifacts. */
  readonly artifactsWithheld: boolean;
  /** How many things could not be read. The archive's index names them all. */
  readonly unreadable: number;
  /** The first hundred of those. */
  readonly leftOut: readonly LeftOutFile[];
}

export function contentsInWords({ documents, pdfs, messages, artifacts }: ArchiveSummary): string {
  const records = [count(documents, "document"), count(pdfs, "PDF"), count(messages, "message")];
  return `${records.join(", ")} and ${count(artifacts, "artifact revision")}`;
}

/** A sentence for each kind of thing that the archive lacks. */
export function omissionsInWords({ artifactsWithheld, unreadable }: ArchiveSummary): string[] {
  const sentences: string[] = [];
  if (artifactsWithheld) {
    sentences.push("The store's ordinary artifacts were left out, because downloading them needs the role read.");
  }
  if (unreadable > 0) {
    const verb = unreadable === 1 ? "was" : "were";
    sentences.push(`${count(unreadable, "item")} could not be read and ${verb} left out. See leftOut in index.jsonl.`);
  }
  return sentences;
}

export function readme(summary: ArchiveSummary): string {
  const omissions = omissionsInWords(summary);
  return `Archive of the Forgetgate store ${summary.store}, started at ${new Date(summary.startedAt).toISOString()}

It has ${contentsInWords(summary)}.
${omissions.length > 0 ? `INCOMPLETE. ${omissions.join("\n")}` : "Nothing was withheld or unreadable."}

documents/    Each document's record and, if it has finished, its PDF.
messages/     Each message's record.
artifacts/    Every revision of the ordinary artifacts, numbered.
index.jsonl   A line for each of those files, with its id and SHA-256, and for each thing left out.
jwks.json     The public keys that verify the certificates.
summary.json  The counts above, for programs.

Dependencies, selections and streams are not in an archive: "forgetgate export" writes those.
What was written while the download ran may be absent.
No Forget reaches these files. They are recorded as the outside copy ${summary.copy}.
`;
}
