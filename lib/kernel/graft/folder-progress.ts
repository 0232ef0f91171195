import { Pacer } from "../ports/turns.ts";

export interface FolderProgress {
  readonly phase: "documents" | "payloads" | "records";
  readonly done: number;
  readonly total: number;
}

export type OnFolderProgress = (progress: FolderProgress) => void;

/** Walks a list at the pacer's rhythm, reporting whenever it rests and at the end. */
export class Walk extends Pacer {
  readonly #report: (done: number) => void;
  readonly #total: number;
  #done = 0;

  constructor(phase: FolderProgress["phase"], total: number, onProgress: OnFolderProgress | undefined) {
    super();
    this.#total = total;
    this.#report = (done) => onProgress?.({ phase, done, total });
  }

  /** Counts one item. True if the loop should now rest. */
  step(): boolean {
    const due = ++this.#done === this.#total || this.due;
    if (due) this.#report(this.#done);
    return due;
  }
}
