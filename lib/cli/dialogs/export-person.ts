import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pMap from "p-map";
import { MAX_BATCH, MAX_INLINE_BYTES, MAX_PAYLOADS_BYTES } from "../../app/api/definition/limits.ts";
import type { StoreClient } from "../../client/client.ts";
import type { PersonExport } from "../../client/methods/access-requests.ts";
import { EXPORT_INDEX, type ExportedFile, exportedFile, exportIndex } from "../../client/methods/export-index.ts";
import type { PersonalRevision } from "../../client/methods/people.ts";
import { at, runsOf } from "../../kernel/common/collections.ts";
import { invalid } from "../../kernel/errors/errors.ts";

type Numbered = [index: number, item: PersonalRevision];
type FileContent = string | Uint8Array | AsyncIterable<Uint8Array>;

/** The folder that a person is handed. */
export class ExportFolder {
  readonly files: ExportedFile[] = [];
  readonly #store: StoreClient;
  readonly #dir: string;
  readonly #writes = new Map<string, Promise<void>>();
  #isDiscarded = false;

  private constructor(store: StoreClient, dir: string) {
    this.#store = store;
    this.#dir = dir;
  }

  static async open(store: StoreClient, dir: string): Promise<ExportFolder> {
    await mkdir(dir, { recursive: true, mode: 0o700 }).catch((cause: Error) => {
      throw invalid("unwritable_file", `${dir} cannot be made: ${cause.message}`, { cause });
    });
    if ((await readdir(dir)).length > 0) throw invalid("folder_not_empty", `${dir} is not empty.`);
    return new ExportFolder(store, dir);
  }

  /** `index.json` is written last, so a folder that has one is whole. */
  async fill(exported: PersonExport): Promise<void> {
    const all = [...exported.revisions.entries()];
    const isLarge = ([, { size }]: Numbered): boolean => size > MAX_INLINE_BYTES;
    const weigh = ([, { size }]: Numbered): number => Math.max(size, MAX_PAYLOADS_BYTES / MAX_BATCH);
    const small = all.filter((each) => !isLarge(each));
    await pMap(runsOf(small, MAX_PAYLOADS_BYTES, weigh), (run) => this.#writeRun(run), { concurrency: 4 });
    await pMap(all.filter(isLarge), (each) => this.#stream(each), { concurrency: 8 });
    await this.#write(EXPORT_INDEX, exportIndex(exported, this.files));
  }

  /** Removes what was written, so that part of an export is neither handed over nor left lying about. */
  async discard(): Promise<void> {
    this.#isDiscarded = true;
    const remove = async ([file, written]: [string, Promise<void>]): Promise<void> => {
      const isOurs = await written.then(
        () => true,
        ({ code }: NodeJS.ErrnoException) => code !== "EEXIST",
      );
      if (isOurs) await rm(join(this.#dir, file), { force: true });
    };
    await pMap([...this.#writes].reverse(), remove, { concurrency: 8 });
  }

  async #write(file: string, content: FileContent): Promise<void> {
    if (this.#isDiscarded) return;
    const written = writeFile(join(this.#dir, file), content, { flag: "wx", mode: 0o600 });
    this.#writes.set(file, written);
    await written;
  }

  async #writeItem([index, item]: Numbered, mediaType: string, content: FileContent): Promise<void> {
    const listed = exportedFile(index, item, mediaType);
    await this.#write(listed.file, content);
    this.files[index] = listed;
  }

  async #stream(numbered: Numbered): Promise<void> {
    const { mediaType, body } = await this.#store.open(numbered[1], { rebind: true });
    await this.#writeItem(numbered, mediaType, body);
  }

  async #writeRun(run: Numbered[]): Promise<void> {
    const artifacts = await this.#store.readMany(
      run.map(([, item]) => item),
      { rebind: true },
    );
    await pMap(artifacts, ({ mediaType, bytes }, index) => this.#writeItem(at(run, index), mediaType, bytes), {
      concurrency: 8,
    });
  }
}
