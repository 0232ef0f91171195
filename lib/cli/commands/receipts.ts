import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { Command } from "commander";
import { storeOfRequest } from "../../forget/requests/request-id.ts";
import { notFound } from "../../kernel/errors/errors.ts";
import { wholeNumber } from "../input/arguments.ts";
import { chunksOf, readWhole, writeNewFile } from "../input/files.ts";
import { KEYS_HELP, keysFrom } from "../input/public-keys.ts";
import type { Session } from "../input/session.ts";
import { timestamp } from "../output/format.ts";
import { receiptLines } from "../output/receipt-lines.ts";

const verifier = (): Promise<typeof import("../../features/receipts/verify.ts")> =>
  import("../../features/receipts/verify.ts");

async function* terminated(lines: AsyncIterable<string> | Iterable<string>): AsyncGenerator<string> {
  for await (const line of lines) yield `${line}\n`;
}

/** Lazy, because readline drops the lines that come before anyone iterates. */
async function* linesOf(path: string): AsyncGenerator<string> {
  yield* createInterface({ input: Readable.from(chunksOf(path)), crlfDelay: Infinity });
}

async function show(session: Session, id: string, { pass, out }: { pass?: number; out?: string }): Promise<void> {
  const all = await (await session.store(storeOfRequest(id))).receipts(id);
  const signed = all.findLast(({ receipt }) => pass === undefined || receipt.pass === pass);
  if (!signed) {
    const which = pass === undefined ? " yet: it has not ended" : ` for pass ${pass}`;
    throw notFound("no_receipt", `Request ${id} has no receipt${which}.`, { next: `forgetgate request ${id}` });
  }
  if (out) await writeNewFile(out, terminated([signed.jws]));
  const keeping = out ? `The signed receipt is in ${out}.` : "Add --out FILE to keep the signed receipt.";
  session.result(signed, () => [...receiptLines(signed.receipt), "", keeping]);
}

async function verify(session: Session, file: string, flags: { keys?: string; journal?: string }): Promise<void> {
  const { verifyJournal, verifyReceipt } = await verifier();
  const jws = (await readWhole(file)).toString();
  const keys = await keysFrom(session, flags.keys);
  const receipt = await verifyReceipt(jws, keys);
  const journal = flags.journal ? await verifyJournal(linesOf(flags.journal), keys, receipt) : undefined;
  session.result({ valid: true, receipt, journal }, () => [
    `The signature is valid${journal ? ", and the journal holds the entries that the receipt rests on" : ""}.`,
    "",
    ...receiptLines(receipt),
  ]);
}

export function receiptCommands(program: Command, session: Session): void {
  program.commandsGroup("Proof:");
  const receipt = program.command("receipt").description("show and verify the signed receipts of finished requests");

  receipt
    .command("show <request>", { isDefault: true })
    .description("show a request's latest receipt; `show` may be left out")
    .option("--pass <number>", "an earlier pass of a request that met a hold", wholeNumber)
    .option("--out <file>", "write the signed receipt to a new file")
    .action((id: string, flags: { pass?: number; out?: string }) => show(session, id, flags));

  receipt
    .command("keys")
    .description("print the public keys that verify receipts")
    .option("--out <file>", "write them to a new file")
    .action(async ({ out }: { out?: string }) => {
      const keys = await (await session.client()).publicKeys();
      if (out) await writeNewFile(out, terminated([JSON.stringify(keys)]));
      session.result(keys, () => [out ? `The public keys are in ${out}.` : JSON.stringify(keys)]);
    });

  receipt
    .command("verify <file>")
    .description("check a receipt's signature; exits with 2 if it does not verify")
    .option("--keys <file>", KEYS_HELP)
    .option("--journal <file>", "also check it against an exported journal")
    .action((file: string, flags: { keys?: string; journal?: string }) => verify(session, file, flags));
}

export function journalCommands(program: Command, session: Session): void {
  program.commandsGroup("Proof:");
  const journal = program.command("journal").description("export a store's journal, and verify an export");

  journal
    .command("export <store>")
    .description("write every entry, and a signed seal, to a new file")
    .requiredOption("--out <file>", "the file to make")
    .action(async (name: string, { out }: { out: string }) => {
      await writeNewFile(out, terminated((await session.store(name)).exportJournal()));
      session.result({ store: name, file: out }, () => [`The journal of ${name} is in ${out}.`]);
    });

  journal
    .command("verify <file>")
    .description("check an export's hash chain and seal; exits with 2 if it does not verify")
    .option("--keys <file>", KEYS_HELP)
    .action(async (file: string, flags: { keys?: string }) => {
      const seal = await (await verifier()).verifyJournal(linesOf(file), await keysFrom(session, flags.keys));
      session.result({ valid: true, ...seal }, () => [
        `The journal of ${seal.store} is whole up to entry ${seal.head.seq}, as sealed at ${timestamp(seal.at)}.`,
      ]);
    });
}
