import { TextDecoder } from "node:util";
import type { UnreadCause } from "../../../forget/requests/search-words.ts";
import type { Finder } from "./finder.ts";
import { formOf, HEAD_BYTES, type PayloadForm } from "./payload-forms.ts";

/** A payload that is streamed is searched in windows of at least this size, which overlap. */
export const WINDOW_BYTES = 2 ** 18;

export interface PayloadFindings {
  readonly terms: ReadonlySet<number>;
  /** Why it could not be searched in full. */
  readonly unread: UnreadCause | undefined;
}

const isUtf16 = (form: PayloadForm): form is "utf-16le" | "utf-16be" => form === "utf-16le" || form === "utf-16be";
const unreadIn = (form: PayloadForm): UnreadCause | undefined => (form === "text" || isUtf16(form) ? undefined : form);

export function searchPayload(finder: Finder, payload: Buffer): PayloadFindings {
  const form = formOf(payload, 0, payload.length);
  const bytes = isUtf16(form) ? Buffer.from(new TextDecoder(form).decode(payload)) : payload;
  const [terms, unread] = [new Set<number>(), unreadIn(form)];
  if (unread) finder.inBinary({ bytes }, terms);
  else finder.inText({ bytes }, terms);
  return { terms, unread };
}

/** Searches a payload that comes in chunks of any size, in constant memory. */
export class StreamedSearch {
  readonly #finder: Finder;
  readonly #terms = new Set<number>();
  readonly #window: Buffer;
  #used = 0;
  #isCutBefore = false;
  /** Its first bytes, until there are enough to tell its form. */
  #head: Buffer | undefined = Buffer.alloc(0);
  #unread: UnreadCause | undefined;
  #decoder: TextDecoder | undefined;

  constructor(finder: Finder) {
    this.#finder = finder;
    this.#window = Buffer.allocUnsafe(Math.max(WINDOW_BYTES, 4 * finder.longestSpelling));
  }

  add(chunk: Buffer): void {
    if (!this.#head) this.#take(chunk);
    else if (this.#head.length + chunk.length < HEAD_BYTES) this.#head = Buffer.concat([this.#head, chunk]);
    else this.#start(this.#head.length > 0 ? Buffer.concat([this.#head, chunk]) : chunk);
  }

  end(): PayloadFindings {
    if (this.#head) this.#start(this.#head);
    this.#search(false);
    return { terms: this.#terms, unread: this.#unread };
  }

  #start(head: Buffer): void {
    const form = formOf(head, 0, head.length);
    this.#head = undefined;
    this.#unread = unreadIn(form);
    this.#decoder = isUtf16(form) ? new TextDecoder(form) : undefined;
    this.#take(head);
  }

  #take(chunk: Buffer): void {
    const bytes = this.#decoder ? Buffer.from(this.#decoder.decode(chunk, { stream: true })) : chunk;
    for (let taken = 0; taken < bytes.length; ) {
      if (this.#used === this.#window.length) {
        this.#search(true);
        this.#used = this.#window.copy(this.#window, 0, this.#used - this.#finder.longestSpelling);
        this.#isCutBefore = true;
      }
      const copied = bytes.copy(this.#window, this.#used, taken);
      this.#used += copied;
      taken += copied;
    }
  }

  #search(isCutAfter: boolean): void {
    const excerpt = { bytes: this.#window.subarray(0, this.#used), isCutBefore: this.#isCutBefore, isCutAfter };
    if (this.#unread) this.#finder.inBinary(excerpt, this.#terms);
    else this.#finder.inText(excerpt, this.#terms);
  }
}
