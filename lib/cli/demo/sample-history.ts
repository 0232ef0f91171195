import type { Reference } from "../../client/calls/reference.ts";
import type { Client } from "../../client/client.ts";
import { saveDocument } from "./sample-documents.ts";
import { sampleChat, samplePerson, savePerson, saveReport } from "./sample-memory.ts";

export interface Cast {
  readonly owner: Client;
  readonly requester: Client;
  readonly approver: Client;
  /** Sets the server's clock to so many days before now. Time must only go forward. */
  goTo(daysAgo: number): void;
}

const ASSISTANT = "sample-assistant";
const SIGNING = "sample-signing";
const PEOPLE = 16;
/** Has the most data, some of it held and some shared, so their preview shows every part. */
const BUSIEST = 7;

async function fillAssistant({ owner, goTo }: Cast): Promise<void> {
  const store = owner.store(ASSISTANT);
  const summaries: Reference[][] = [];
  for (let person = 1; person <= PEOPLE; person++) {
    goTo(85 - 2 * person);
    summaries.push(await savePerson(store, person, person === BUSIEST ? 24 : 2 + (person % 5)));
  }
  for (let week = 1; week <= 3; week++) {
    await saveReport(
      store,
      week,
      summaries.slice(4, 9).flatMap((own) => own[week - 1] ?? []),
    );
  }
  await store.save("handbook", "A sample handbook, which is about nobody.");
  await store.addDestination("analytics-warehouse");
  await store.hold({ id: sampleChat(BUSIEST, 20) });
  await store.hold({ subject: samplePerson(13) });
  await store.setRetention({ prefixes: [{ prefix: "chat/", period: "90d" }] }, { confirm: true });
}

async function fileRequests({ owner, requester, approver, goTo }: Cast): Promise<void> {
  const deciding = approver.store(ASSISTANT);
  const history = [
    { daysAgo: 48, people: [1], decision: "approve" },
    { daysAgo: 41, people: [2], decision: "reject" },
    { daysAgo: 36, people: [14] },
    { daysAgo: 20, people: [12, 13, 99], decision: "approve" },
    { daysAgo: 9, people: [15], regime: "ccpa" as const },
    { daysAgo: 2, people: [BUSIEST] },
  ];
  for (const [index, { daysAgo, people, decision, regime }] of history.entries()) {
    goTo(daysAgo);
    const filing = { ticket: `SAMPLE-${1041 + index}`, reason: "Asked through the privacy form", regime };
    const request = await requester.store(ASSISTANT).forget({ subjects: people.map(samplePerson) }, filing);
    if (decision) await deciding.waitFor(await (decision === "approve" ? deciding.approve : deciding.reject)(request));
  }
  await owner.store(ASSISTANT).backup();
}

async function fillSigning({ owner, goTo }: Cast): Promise<void> {
  const store = owner.store(SIGNING);
  const states = ["completed", "completed", "declined", "completed", "open"] as const;
  const documents: string[] = [];
  for (const [index, state] of states.entries()) {
    goTo(355 - 60 * index);
    documents.push(await saveDocument(store, index + 1, state));
  }
  await store.redact(documents.slice(1, 2), { reason: "subject-request" });
  await store.setRetention({ documents: "1y", messages: "90d" }, { confirm: true });
}

/** Plays a year of made-up activity through the real API, oldest first, and ends at the present. */
export async function playSampleHistory(cast: Cast): Promise<void> {
  await fillSigning(cast);
  await fillAssistant(cast);
  await fileRequests(cast);
  cast.goTo(0);
  await cast.owner.sweep();
  for (const store of [ASSISTANT, SIGNING]) await cast.owner.store(store).checkRetention();
}
