import { once } from "node:events";
import type { Writable } from "node:stream";
import { invalid } from "../../kernel/errors/errors.ts";

/** Controls, line separators, and the marks that reorder text. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Users' text must not move the cursor, forge a line or reorder one. The escapes are also valid inside JSON. */
function printable(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

const joined = (lines: Iterable<string>): string => Array.from(lines, (line) => `${printable(line)}\n`).join("");

/** All that a command prints passes through here, and is escaped. Results go to stdout and the rest to stderr. */
export class Terminal {
  readonly #wantsJson: () => boolean;
  readonly #abandoned = new Set<Writable>();

  constructor(wantsJson: () => boolean) {
    this.#wantsJson = wantsJson;
    for (const stream of [process.stdout, process.stderr]) {
      // A reader such as `head` may leave early. The command still has to finish and close its folder.
      stream.on("error", (error: NodeJS.ErrnoException) => {
        this.#abandoned.add(stream);
        if (error.code === "EPIPE") return;
        process.exitCode = 1;
        this.note(`forgetgate: the output could not be written: ${error.message}`);
      });
    }
  }

  get json(): boolean {
    return this.#wantsJson();
  }

  /** Prints a command's one result: `value` under `--json`, otherwise the lines. */
  result(value: unknown, lines: () => Iterable<string>): void {
    this.#write(process.stdout, joined(this.json ? [JSON.stringify(value)] : lines()));
  }

  /** Progress, previews and warnings. */
  note(...lines: string[]): void {
    this.#write(process.stderr, joined(lines));
  }

  /** A payload: byte for byte into a pipe or a file, and escaped on a screen. */
  async bytes(chunks: AsyncIterable<Uint8Array>): Promise<void> {
    const { stdout } = process;
    const decoder = new TextDecoder();
    const forScreen = (chunk: Uint8Array): string =>
      decoder.decode(chunk, { stream: true }).replace(/[^\n\t]+/g, printable);
    for await (const chunk of chunks) {
      if (this.#abandoned.has(stdout)) return;
      // An error in place of the drain has been dealt with by the listener.
      if (!stdout.write(stdout.isTTY ? forScreen(chunk) : chunk)) await once(stdout, "drain").catch(() => {});
    }
  }

  /** Asks a yes-or-no question. With nobody to ask, it fails and points to `--yes`. */
  async confirm(question: string): Promise<boolean> {
    if (!process.stdin.isTTY) {
      throw invalid("confirmation_needed", "Nothing was changed: there is no terminal on which to ask.", {
        next: "Run the command again with --yes.",
      });
    }
    return /^y(es)?$/i.test((await this.ask(`${question} [y/N]`)) ?? "");
  }

  /** One line from the terminal, trimmed. Nothing, if the input has ended. */
  async ask(question: string): Promise<string | undefined> {
    const { createInterface } = await import("node:readline");
    const prompt = createInterface({ input: process.stdin, terminal: false });
    this.#write(process.stderr, `${printable(question)} `);
    const [answer] = await Promise.race([once(prompt, "line"), once(prompt, "close")]);
    prompt.close();
    return answer?.trim();
  }

  #write(stream: Writable, text: string): void {
    if (!this.#abandoned.has(stream)) stream.write(text);
  }
}
