import { writeFile } from "node:fs/promises";
import { collect } from "../../../lib/client/calls/pages.ts";
import type { FinishedDocument, StoreClient } from "../../../lib/index.ts";
import { at } from "../../../lib/kernel/common/collections.ts";
import { STORE } from "../../rig.ts";
import { type Area, feature, hasLength, table } from "./area.ts";
import { address, repeat } from "./samples.ts";

type Signed = FinishedDocument["document"];

const PARAGRAPH = "This synthetic clause stands for the text of an agreement between two parties. ".repeat(6);

async function sign({ documents }: StoreClient, person: number, paragraphs = 3): Promise<Signed> {
  const text = `${PARAGRAPH}\n\n`.repeat(paragraphs);
  const signers = [{ name: `Sample Signer ${person}`, address: address(person) }];
  const document = await documents.create({ title: `Sample ${person}`, text, signers });
  await documents.record(document, { kind: "signed", signer: at(document.signers, 0).id, method: "click" });
  return (await documents.finish(document, { outcome: "completed" })).document;
}

export function recordMessages(store: StoreClient, count: number): Promise<{ id: string }[]> {
  return repeat(count, (index) =>
    store.messages.record({ kind: "notice", to: address(index % 100), body: PARAGRAPH, delivered: true }),
  );
}

export const documents: Area = {
  of: "signed documents",
  sizes: [10, 100],
  async prepare({ store }, size) {
    const { id, certificate } = at(await repeat(size, (person) => sign(store, person)), 7);
    const code = certificate?.code ?? "";
    const isCompleted = ({ state }: Signed): boolean => state === "completed";
    return [
      feature({
        label: "List them",
        job: 10,
        call: ({ store }) => collect(store.documents.list()),
        command: () => ["document", "list", STORE],
        isRight: hasLength(size),
        page: ["documents", table("Documents")],
      }),
      feature({
        label: "Show one",
        job: 1,
        call: ({ store }) => store.documents.get(id),
        command: () => ["document", "show", STORE, id],
        isRight: ({ trail }) => trail.length === 3,
        page: [`documents/${id}`, (page) => page.getByText(code).first()],
      }),
      feature({
        label: "Verify one",
        job: 1,
        call: ({ client }) => client.verify({ code }),
        command: () => ["verify", code],
        isRight: ({ status }) => status === "matches",
      }),
      feature({
        label: "Fetch its sealed PDF",
        job: 1,
        call: async ({ store }) => ({ size: (await store.documents.pdf(id)).length }),
        command: (path) => ["document", "pdf", STORE, id, "--out", path],
        isRight: (pdf) => pdf.size > 0,
      }),
      feature({
        label: "Download all records",
        job: 10,
        call: async ({ store }) => JSON.parse((await collect(store.downloadRecords())).at(-1) ?? ""),
        command: (path) => ["retention", "download", STORE, path, "--format", "jsonl"],
        isRight: (end) => end.documents === size,
      }),
      feature({
        label: "Download the archive, with every PDF",
        job: 10,
        async call({ store, path }) {
          const archive = store.downloadArchive();
          await writeFile(path, archive);
          return archive.summary();
        },
        command: (path) => ["retention", "download", STORE, path],
        isRight: ({ pdfs, unreadable }) => pdfs === size && unreadable === 0,
      }),
      feature({ label: "Sign and seal one more", job: 1, call: ({ store }) => sign(store, 0), isRight: isCompleted }),
      feature({
        label: "Seal one of as many pages",
        job: 10,
        once: true,
        call: ({ store }) => sign(store, 0, 4 * size),
        isRight: isCompleted,
      }),
      feature({
        label: "Redact one, which verifies the store",
        job: 10,
        once: true,
        call: ({ store }) => store.redact([id], { reason: "other" }),
        command: () => ["redact", STORE, id, "--reason", "other", "--yes"],
        isRight: ({ results }) => results[0]?.evidence?.redacts === 1,
      }),
    ];
  },
};
