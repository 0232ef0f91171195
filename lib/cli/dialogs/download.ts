import { existsSync, rmSync } from "node:fs";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { contentsInWords, omissionsInWords } from "../../client/archive/summary.ts";
import type { StoreClient } from "../../client/client.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import type { Session } from "../input/session.ts";
import { EXIT_CODES } from "../output/exit-codes.ts";
import { columns, count } from "../output/format.ts";

export const DOWNLOAD_FORMATS = ["zip", "jsonl"] as const;
export type DownloadFormat = (typeof DOWNLOAD_FORMATS)[number];

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const LEFT_OUT_SHOWN = 20;

function assertAbsent(path: string): void {
  if (existsSync(path)) throw invalid("bad_destination", `${path} must be a new file, but it exists.`);
}

/** The file takes its name only when it is whole and on disk. Until then it is `PATH.partial`. */
async function writeWhole(path: string, chunks: AsyncIterable<string | Uint8Array>): Promise<void> {
  assertAbsent(path);
  const partial = `${path}.partial`;
  const file = await open(partial, "wx", 0o600).catch((cause: NodeJS.ErrnoException) => {
    const next = cause.code === "EEXIST" ? `If no other download is running, delete ${partial}.` : undefined;
    throw invalid("bad_destination", `${path} cannot be made: ${cause.message}`, { cause, next });
  });
  const stop = (signal: NodeJS.Signals): void => {
    rmSync(partial, { force: true });
    process.kill(process.pid, signal);
  };
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  try {
    await writeFile(file, chunks)
      .then(() => file.sync())
      .finally(() => file.close());
    assertAbsent(path);
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true });
    throw error;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}

async function downloadLines(session: Session, store: StoreClient, path: string): Promise<void> {
  let last = "";
  async function* lines(): AsyncGenerator<string> {
    for await (last of store.downloadRecords()) yield last;
  }
  await writeWhole(path, lines());
  const { documents, messages } = JSON.parse(last);
  session.result({ file: path, documents, messages }, () => [
    `Wrote ${count(documents, "document")} and ${count(messages, "message")} to ${path}. No Forget reaches this file.`,
  ]);
  session.note("This file has no PDF and no artifact. For those, download to a name that ends in .zip.");
}

async function downloadZip(session: Session, store: StoreClient, path: string): Promise<void> {
  const archive = store.downloadArchive();
  await writeWhole(path, archive);
  const summary = archive.summary();
  session.result({ file: path, ...summary }, () => [
    `Wrote ${contentsInWords(summary)} to ${path}.`,
    `No Forget reaches this file. It is recorded as the outside copy ${summary.copy}.`,
  ]);
  const leftOut = summary.leftOut.slice(0, LEFT_OUT_SHOWN).map(({ kind, id, reason }) => ["", kind, reason, id]);
  const omissions = omissionsInWords(summary);
  if (omissions.length > 0) session.note(...omissions, ...columns(leftOut));
  if (summary.unreadable > 0) process.exitCode = EXIT_CODES.failed;
}

export async function downloadToFile(
  session: Session,
  name: string,
  path: string,
  format?: DownloadFormat,
): Promise<void> {
  const asLines = format ? format === "jsonl" : /\.(jsonl?|ndjson)$/i.test(path);
  return (asLines ? downloadLines : downloadZip)(session, await session.store(name), path);
}
