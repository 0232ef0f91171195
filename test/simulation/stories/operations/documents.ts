import { collect } from "../../../../lib/client/calls/pages.ts";
import { describe, referenceOf } from "../../items.ts";
import { checkRefused, checkSays } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import type { Document } from "../model/facts.ts";
import { spell } from "../spellings.ts";
import type { Operation, Story } from "../story.ts";
import { areBarred, somePeople } from "./people.ts";
import { someSources } from "./saving.ts";

const intactDocuments = ({ model }: Story, isFinished: boolean): Document[] =>
  model.documents.filter(
    (document) =>
      (document.finishedAt !== undefined) === isFinished &&
      model.facts.every((fact) => fact.document !== document || fact.state === "live"),
  );

const isWhole = ({ facts }: Story["model"]): boolean =>
  facts.every(({ state, save, damage }) => !damage && !(save && state === "missing"));

const eventName = (sequence: number): string => String(sequence).padStart(4, "0");

export const documents: Record<string, Operation> = {
  createDocument: {
    weight: 2,
    async run(story) {
      const { model, store, world } = story;
      const [signers, sources] = [somePeople(story), someSources(story)];
      story.note(`for ${signers} from ${sources.map(describe)}`);
      const text = world.canary("text");
      const creating = store.documents.create({
        title: text,
        text,
        signers: signers.map((who) => ({ name: text, address: text, subject: spell(story, who) })),
        dependencies: sources.map(referenceOf),
      });
      if (areBarred(story, signers)) {
        return checkRefused(creating, "subject_erased", "Permanent", "a document for someone erased");
      }
      const { id, personal } = await creating;
      const document = { id };
      const needs = [...new Set([...signers.map((who) => model.admit(who)), ...sources])];
      model.documents.push(document);
      model.store(
        model.piece(document, "evidence", "0001"),
        model.piece(document, "personal", "0001", { digest: personal.reference.revision, text, needs }),
      );
    },
  },

  finishDocument: {
    weight: 2,
    when: (story) => intactDocuments(story, false).length > 0,
    async run(story) {
      const { model, store } = story;
      const document = story.pick(intactDocuments(story, false));
      const outcome = story.pick(["completed", "expired"] as const);
      story.note(`${document.id} is ${outcome}`);
      const signers = outcome === "completed" ? (await store.documents.get(document.id)).signers : [];
      for (const { id } of signers)
        await store.documents.record(document.id, { kind: "signed", signer: id, method: "click" });
      // The model goes first, because a request that waited for this document goes on before the call returns.
      const events = Array.from({ length: signers.length + 1 }, (_, index) => eventName(index + 2));
      const isSealed = outcome === "completed";
      const evidence = [...events, "certificate", ...(isSealed ? ["sealed-copy"] : [])];
      const personal = ["certificate", ...(isSealed ? ["sealed-copy.pdf"] : [])];
      model.store(...evidence.map((piece) => model.piece(document, "evidence", piece)));
      model.store(...personal.map((piece) => model.piece(document, "personal", piece)));
      document.finishedAt = story.now;
      await store.documents.finish(document.id, { outcome });
    },
  },

  /** A title finds its document until the redaction, and nothing afterwards. */
  findDocument: {
    weight: 1,
    when: ({ model }) => model.documents.length > 0 && isWhole(model),
    async run(story) {
      const document = story.pick(story.model.documents);
      const { text, state } = story.model.opening(document);
      if (!text) return;
      story.note(document.id);
      const found = (await collect(story.store.documents.find(text))).filter(
        ({ personal }) => personal?.title === text,
      );
      checkSays(
        "a search of documents",
        { ids: found.map(({ id }) => id) },
        { ids: state === "live" ? [document.id] : [] },
      );
    },
  },

  downloadPdf: {
    weight: 0.5,
    when: (story) => intactDocuments(story, true).length > 0 && isWhole(story.model),
    async run(story) {
      const { model, store } = story;
      const document = story.pick(intactDocuments(story, true));
      story.note(document.id);
      await store.documents.pdf(document.id);
      model.outsideCopies.push(model.generation);
      const pieces = [
        model.piece(document, "evidence", "sealed-copy"),
        model.piece(document, "personal", "sealed-copy.pdf"),
      ];
      model.store(...pieces.filter(({ state }) => state === "missing"));
    },
  },

  redact: {
    weight: 0.5,
    when: (story) => intactDocuments(story, true).length > 0,
    async run(story) {
      const { model, client } = story;
      const document = story.pick(intactDocuments(story, true));
      story.note(document.id);
      model.forgets.push({
        roots: { names: (fact) => fact === model.opening(document) },
        filedAt: story.now,
        approval: { scope: "cascade", shown: new Set() },
        passes: [],
      });
      await client.call("redact", { store: STORE, records: [document.id], reason: "other" });
    },
  },
};
