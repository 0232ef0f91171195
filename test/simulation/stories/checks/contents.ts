import { describe, referenceOf } from "../../items.ts";
import { check, checkRefused, checkSays } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { isRemoved } from "../model/deletes.ts";
import { namesOf } from "../model/effects.ts";
import { type Fact, isRevision } from "../model/facts.ts";
import type { Story } from "../story.ts";

/** No clock is further out than this, even with a step's own time added. */
const CLOCK_MARGIN = 3_600_000;

/** The store lists what is live and nothing else, with the save times that it first gave. */
export async function checkRevisions({ model, client, now }: Story): Promise<void> {
  const { items } = await client.call("listRevisions", { store: STORE });
  const listed = new Set<Fact>();
  for (const { id, revision, size, savedAt } of items) {
    const fact =
      model.facts.find(({ digest }) => digest === revision) ??
      model.live(({ name, digest }) => name === id && !digest)[0];
    check(fact, "Exact", `${id} is listed, and no accepted call wrote it`);
    check(fact.state === "live", "Permanent", `${describe(fact)} is back in the store`);
    check(!fact.deleted, "Permanent", `${describe(fact)} is listed after its delete`);
    listed.add(Object.assign(fact, { digest: revision, size }));
    fact.save.savedAt ??= savedAt;
    check(savedAt === fact.save.savedAt, "Exact", `${describe(fact)} has a new save time, and nobody saved it`);
    check(savedAt < now + CLOCK_MARGIN, "Honest", `${describe(fact)} was saved in the future`);
  }
  for (const fact of model.shown(isRevision))
    check(listed.has(fact), "Nothing lost", `${describe(fact)} is not listed`);
}

export async function checkLatest({ model, client, store }: Story): Promise<void> {
  const saved = model.facts.filter((fact) => isRevision(fact) && fact.role === "data" && fact.save);
  for (const id of namesOf(saved, "revision")) {
    if (saved.filter(({ name }) => name === id).length < 2) continue;
    const { latest } = await client.call("latest", { store: STORE, id });
    const value = model.latest(id);
    const said = `${id} has the value ${latest?.revision.slice(0, 6)}`;
    check(latest?.revision === value?.digest, "Exact", `${said}, and must have ${value ? describe(value) : "none"}`);
  }
  const ids = namesOf(saved, "revision").filter((id) => !model.latest(id)?.damage);
  for (const [index, artifact] of (await store.getMany(ids)).entries()) {
    const value = model.latest(ids[index]);
    const isRight = artifact?.reference.revision === value?.digest && artifact?.text() === value?.text;
    check(
      isRight && (!value || artifact.mediaType === "text/plain"),
      "Exact",
      `get gives another value of ${ids[index]} than ${value ? describe(value) : "none"}`,
    );
  }
}

export async function checkBytes({ model, client }: Story): Promise<void> {
  const read = (facts: Fact[]) => {
    const references = facts.map((fact) => ({ ...referenceOf(fact), generation: model.generation }));
    return client.call("read", { store: STORE, references });
  };
  const data = model.facts.filter((fact) => isRevision(fact) && fact.role === "data");
  const intact = data.filter(({ state, damage, deleted }) => state === "live" && !damage && !deleted);
  const { artifacts } = await read(intact);
  for (const [index, fact] of intact.entries()) {
    check(
      Buffer.from(artifacts[index].base64, "base64").toString() === fact.text,
      "Exact",
      `${describe(fact)} came back changed`,
    );
  }
  for (const fact of data) {
    if (isRemoved(fact)) await checkRefused(read([fact]), "forgotten", "Permanent", "a read of what is gone");
    else if (fact.damage === "stub") await checkRefused(read([fact]), "lost", "Fail closed", "a read of a stub");
  }
}

export async function checkStreams({ model, client }: Story): Promise<void> {
  const decisions = model.live(({ kind }) => kind === "decision");
  const heads = decisions.filter((decision) => !decisions.some(({ needs }) => needs.includes(decision)));
  const { items } = await client.call("listStreams", { store: STORE });
  const listed = items.map(({ id }) => id);
  for (const head of heads) check(listed.includes(head.digest), "Nothing lost", `${describe(head)} is not the head`);
  check(listed.length === heads.length, "Permanent", "a stream is back in the store");
}

export async function checkDocuments({ model, store }: Story): Promise<void> {
  for (const document of model.documents) {
    const isLive = (piece: string) =>
      model.live(({ name }) => name.endsWith(`evidence/${document.id}/${piece}`)).length > 0;
    if (!isLive("0001")) continue;
    const { state, personal, redaction } = await store.documents.get(document.id);
    checkSays(
      `document ${document.id}`,
      { isOpen: state === "open", hasPersonalPart: Boolean(personal), isRedacted: Boolean(redaction) },
      {
        isOpen: !isLive("certificate"),
        hasPersonalPart: model.opening(document).state === "live",
        isRedacted: isLive("redaction"),
      },
    );
  }
}
