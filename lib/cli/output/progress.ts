import type { StreamContent } from "../../client/calls/content.ts";
import type { Request, WaitOptions } from "../../client/methods/requests.ts";
import type { OnFolderProgress } from "../../kernel/graft/folder-progress.ts";
import type { Terminal } from "./terminal.ts";

const TRANSFER_NOTE_MILLISECONDS = 3000;

/** Passes chunks through. A transfer that takes a while shows how far it has come. */
export async function* withProgress(
  terminal: Terminal,
  activity: string,
  size: number,
  chunks: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  let done = 0;
  let notedAt = Date.now();
  for await (const chunk of chunks) {
    done += chunk.length;
    if (done < size && Date.now() - notedAt >= TRANSFER_NOTE_MILLISECONDS) {
      terminal.note(`${activity}: ${Math.floor((100 * done) / size)}%`);
      notedAt = Date.now();
    }
    yield chunk;
  }
}

/** A large save reads its source once for the digest, and again to send it. */
export function reportingPasses(terminal: Terminal, content: Buffer | StreamContent): Buffer | StreamContent {
  if (Buffer.isBuffer(content)) return content;
  const { size } = content;
  let passes = 0;
  return { size, open: () => withProgress(terminal, passes++ === 0 ? "Hashing" : "Saving", size, content.open()) };
}

const ACTIVITIES: Partial<Record<Request["status"], string>> = {
  previewing: "Working out the effect",
  approved: "Starting the replacement",
  running: "Building and verifying the new image",
  disposing: "Disposing of the old copy",
};

/** Where the usual words would suggest that a Forget is going on. */
const OWN_ACTIVITIES: Partial<Record<Request["kind"], typeof ACTIVITIES>> = {
  backup: { approved: "Starting the backup", running: "Copying and verifying", disposing: "Closing the backup" },
  search: { previewing: "Searching", disposing: "Deleting the terms" },
  import: { running: "Copying and verifying" },
  restore: { running: "Copying and verifying" },
};

function activityOf({ kind, status, results }: Request): string {
  // A pass that built no image has no old copy of its own.
  if (status === "disposing" && kind !== "search" && !results.at(-1)?.verified)
    return "Checking that no dead copy is left";
  return OWN_ACTIVITIES[kind]?.[status] ?? ACTIVITIES[status] ?? status;
}

const REMINDER_MILLISECONDS = 4000;

/** Names each stage on stderr, and shows that a long one is still alive. */
export function progressOn(terminal: Terminal): NonNullable<WaitOptions["onProgress"]> {
  let stage: { readonly status: string; readonly since: number } | undefined;
  return (request) => {
    const { status } = request;
    if (stage?.status !== status) stage = { status, since: Date.now() };
    const elapsed = Date.now() - stage.since;
    terminal.note(
      `${activityOf(request)}${elapsed > REMINDER_MILLISECONDS ? ` (${Math.round(elapsed / 1000)} s)` : ""}`,
    );
  };
}

const FOLDER_NOTE_MILLISECONDS = 2000;
const PHASES = { documents: "Checking documents", payloads: "Checking payloads", records: "Copying" } as const;

/** Silent for work that ends quickly. */
export function folderProgressOn(terminal: Terminal): OnFolderProgress {
  let shownAt = Date.now();
  return ({ phase, done, total }) => {
    if (Date.now() - shownAt < FOLDER_NOTE_MILLISECONDS) return;
    shownAt = Date.now();
    terminal.note(`${PHASES[phase]}: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}`);
  };
}
