import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pMap from "p-map";
import { MAX_BATCH, MAX_INLINE_BYTES, MAX_PAYLOADS_BYTES } from "../api/limits.ts";
import type { StoreClient } from "../client/client.ts";
import type { PersonalRevision, PersonExportOptions } from "../client/methods/people.ts";
import { at, runsOf } from "../core/collections.ts";
import { invalid } from "../core/errors.ts";

const EXPORT_FORMAT = 1;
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

type Numbered = [index: number, item: PersonalRevision];

/** Files are numbered, since an id need not be a safe file name. `index.json` is written last and names them. */
export async function exportPerson(
  store: StoreClient,
  who: string,
  dir: string,
  options: PersonExportOptions,
): Promise<{ files: ExportedFile[]; withheld: PersonalRevision[]; lost: PersonalRevision[] }> {
  const files: ExportedFile[] = [];
  const write = async (
    [index, { id, revision, savedAt, aboutOthers }]: Numbered,
    mediaType: string,
    content: Uint8Array | AsyncIterable<Uint8Array>,
  ): Promise<void> => {
    const file = `${aboutOthers ? "shared-" : ""}${index + 1}${EXTENSIONS.get(mediaType) ?? ".bin"}`;
    await writeFile(join(dir, file), content, { flag: "wx", mode: 0o600 });
    files[index] = { file, id, revision, mediaType, savedAt: new Date(savedAt).toISOString(), aboutOthers };
  };
  const stream = async (numbered: Numbered): Promise<void> => {
    const { mediaType, body } = await store.open(numbered[1], { rebind: true });
    await write(numbered, mediaType, body);
  };
  const writeRun = async (run: Numbered[]): Promise<void> => {
    const artifacts = await store.readMany(
      run.map(([, item]) => item),
      { rebind: true },
    );
    await pMap(artifacts, ({ mediaType, bytes }, index) => write(at(run, index), mediaType, bytes), { concurrency: 8 });
  };
  await mkdir(dir, { recursive: true, mode: 0o700 });
  if ((await readdir(dir)).length > 0) throw invalid("folder_not_empty", `${dir} is not empty.`);
  const { revisions, withheld, lost } = await store.exportPerson(who, options);
  const all = [...revisions.entries()];
  const isLarge = ([, { size }]: Numbered): boolean => size > MAX_INLINE_BYTES;
  const weigh = ([, { size }]: Numbered): number => Math.max(size, MAX_PAYLOADS_BYTES / MAX_BATCH);
  const small = all.filter((each) => !isLarge(each));
  await pMap(runsOf(small, MAX_PAYLOADS_BYTES, weigh), writeRun, { concurrency: 4 });
  await pMap(all.filter(isLarge), stream, { concurrency: 8 });
  await writeFile(join(dir, "index.json"), JSON.stringify({ format: EXPORT_FORMAT, files }, null, 2), { mode: 0o600 });
  return { files, withheld, lost };
}
