import { Argument, type Command, Option } from "commander";
import type { InputOf } from "../../app/api/registry.ts";
import { collect } from "../../client/calls/pages.ts";
import type { StoreClient } from "../../client/client.ts";
import {
  DOCUMENT_OUTCOMES,
  MANUAL_REASONS,
  PROGRESS_KINDS,
  SIGNATURE_METHODS,
} from "../../features/evidence/vocabulary.ts";
import { DAY_SECONDS } from "../../kernel/common/time.ts";
import { conflict, failed } from "../../kernel/errors/errors.ts";
import { wholeNumber } from "../input/arguments.ts";
import { writeNewFile } from "../input/files.ts";
import { type EventFlags, eventFields, readJson, withEventFlags } from "../input/record-input.ts";
import type { Session } from "../input/session.ts";
import { columns, count, timestamp } from "../output/format.ts";
import { progressOn } from "../output/progress.ts";
import {
  documentLines,
  documentRow,
  finishedLines,
  foundRow,
  messageLines,
  messageRow,
} from "../output/record-lines.ts";
import { printOutcome } from "../output/request-output.ts";

type Event = InputOf<"recordEvent">;
type SignerFlags = EventFlags & Pick<Event, "signer" | "method" | "bodyHash">;
type RedactFlags = Pick<InputOf<"redact">, "reason" | "note"> & { readonly yes?: boolean };

function recordingCommands(document: Command, session: Session): void {
  const documents = async (name: string): Promise<StoreClient["documents"]> => (await session.store(name)).documents;

  document
    .command("create <store> <file>")
    .description("record a document from JSON: title, text, and signers with a name and an address")
    .action(async (name: string, file: string) => {
      const input = await readJson<InputOf<"createDocument">>(file);
      const record = await (await documents(name)).create(input);
      session.result(record, () => documentLines(record));
    });

  withEventFlags(document.command("event <store> <document>"))
    .description("append an event to the trail")
    .addArgument(new Argument("<kind>").choices(PROGRESS_KINDS))
    .option("--signer <id>", "whom it concerns")
    .addOption(new Option("--method <method>", "how they signed").choices(SIGNATURE_METHODS))
    .option("--body-hash <sha256>", "of the text that they were shown")
    .option("--typed-name <text>", "a typed signature")
    .option("--signature-image <file>", "a PNG or JPEG")
    .option("--photograph <file>", "a PNG or JPEG")
    .option("--ip-address <address>", "kept in the personal part")
    .option("--user-agent <text>", "kept in the personal part")
    .action(async (name: string, id: string, kind: Event["kind"], flags: SignerFlags) => {
      const { signer, method, bodyHash } = flags;
      const fields = { kind, signer, method, bodyHash, ...(await eventFields(flags)) };
      const event = await (await documents(name)).record(id, fields);
      session.result(event, () => [`Event ${event.sequence}: ${kind} at ${timestamp(event.at)}.`]);
    });

  withEventFlags(document.command("finish <store> <document>"))
    .description("close the trail, and print each party's certificate")
    .addArgument(new Argument("<outcome>").choices(DOCUMENT_OUTCOMES))
    .option("--signer <id>", "who declined")
    .action(async (name: string, id: string, outcome: (typeof DOCUMENT_OUTCOMES)[number], flags: SignerFlags) => {
      const [methods, fields] = await Promise.all([documents(name), eventFields(flags)]);
      const finished = await (outcome === "void"
        ? methods.void(id, fields)
        : methods.finish(id, { ...fields, outcome, signer: flags.signer }));
      session.result(finished, () => finishedLines(finished));
    });
}

function readingCommands(document: Command, session: Session): void {
  const documents = async (name: string): Promise<StoreClient["documents"]> => (await session.store(name)).documents;

  document
    .command("list <store>")
    .description("list documents, oldest first")
    .option("--subject <who>", "only those of this signer")
    .action(async (name: string, query: { subject?: string }) => {
      const items = await collect((await documents(name)).list(query));
      session.result(items, () => (items.length > 0 ? columns(items.map(documentRow)) : ["No documents."]));
    });

  document
    .command("find <store> [text...]")
    .description("find documents by title, signer, date, code or id, newest first")
    .option("--time-zone <zone>", "in which a date is meant (default: UTC)")
    .action(async (name: string, words: string[], { timeZone }: { timeZone?: string }) => {
      const onUnreadable = (damaged: number): void =>
        session.note(`${count(damaged, "damaged document")} could not be searched.`);
      const items = await collect((await documents(name)).find(words.join(" "), { timeZone, onUnreadable }));
      session.result(items, () => (items.length > 0 ? columns(items.map(foundRow)) : ["No document matches."]));
    });

  document
    .command("trail <store> <document>")
    .description("show a document's trail without its people, with its holds and any pending redaction")
    .action(async (name: string, id: string) => {
      const record = await (await documents(name)).trail(id);
      session.result(record, () => documentLines(record));
    });

  document
    .command("show <store> <document>")
    .description("show a document's state, signers and trail")
    .action(async (name: string, id: string) => {
      const record = await (await documents(name)).get(id);
      session.result(record, () => documentLines(record));
    });

  document
    .command("certificate <store> <document>")
    .description("print the certificate, with the disclosures that the store still has")
    .action(async (name: string, id: string) => {
      const { certificate } = await (await documents(name)).get(id);
      if (!certificate) throw conflict("unfinished", `Document ${id} has no certificate until it finishes.`);
      session.result(certificate, () => [certificate.sdJwt]);
    });

  document
    .command("pdf <store> <document>")
    .description("save the sealed PDF or, after the redaction, the redacted one")
    .requiredOption("--out <file>", "a new file")
    .action(async (name: string, id: string, { out }: { out: string }) => {
      const pdf = await (await documents(name)).pdf(id);
      await writeNewFile(out, [pdf]);
      session.result({ file: out, size: pdf.length }, () => [`Wrote ${count(pdf.length, "byte")} to ${out}.`]);
    });

  document
    .command("link <store> <document> <signer>")
    .description("make a link with which a signer downloads the sealed PDF")
    .option("--days <number>", "how long it lasts, at most 90", wholeNumber, 7)
    .action(async (name: string, id: string, signer: string, { days }: { days: number }) => {
      const link = await (await documents(name)).link(id, { signer, seconds: days * DAY_SECONDS });
      const base = session.options().url?.replace(/\/$/, "") ?? "";
      session.result(link, () => [base + link.path, `It expires at ${timestamp(link.expiresAt)}.`]);
    });
}

function messageCommands(message: Command, session: Session): void {
  const messages = async (name: string): Promise<StoreClient["messages"]> => (await session.store(name)).messages;

  message
    .command("record <store> <file>")
    .description("record a message from JSON: kind, to, body, and the document that it is about")
    .action(async (name: string, file: string) => {
      const input = await readJson<InputOf<"recordMessage">>(file);
      const record = await (await messages(name)).record(input);
      session.result(record, () => messageLines(record));
    });

  message
    .command("delivered <store> <message>")
    .description("record its delivery, which starts its retention period")
    .action(async (name: string, id: string) => {
      const record = await (await messages(name)).delivered(id);
      session.result(record, () => messageLines(record));
    });

  message
    .command("list <store>")
    .description("list messages, oldest first")
    .action(async (name: string) => {
      const items = await collect((await messages(name)).list());
      session.result(items, () => (items.length > 0 ? columns(items.map(messageRow)) : ["No messages."]));
    });

  message
    .command("show <store> <message>")
    .description("show a message")
    .action(async (name: string, id: string) => {
      const record = await (await messages(name)).get(id);
      session.result(record, () => messageLines(record));
    });
}

export function documentCommands(program: Command, session: Session): void {
  program.commandsGroup("Signed documents:");
  const document = program.command("document").description("record, finish and read documents that people sign");
  recordingCommands(document, session);
  readingCommands(document, session);
  messageCommands(program.command("message").description("record and read the messages sent to signers"), session);

  program
    .command("redact <store> <record...>")
    .description("remove the text and people of finished documents, or of messages; the evidence stays")
    .addOption(new Option("--reason <reason>", "kept for good").choices(MANUAL_REASONS).makeOptionMandatory())
    .option("--note <text>", "free text, which goes with the personal part")
    .option("-y, --yes", "do not ask")
    .action(async (name: string, records: string[], { yes, ...why }: RedactFlags) => {
      const question = `Remove the personal part of ${count(records.length, "record")}, and every copy, for good?`;
      if (!yes && !(await session.confirm(question))) throw failed("declined", "Nothing was redacted.");
      const store = await session.store(name);
      printOutcome(session, await store.redact(records, { ...why, onProgress: progressOn(session) }));
    });
}
