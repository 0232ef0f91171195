import { buffer } from "node:stream/consumers";
import { unzipSync } from "fflate";
import type { RetentionChanges, RetentionOutlook } from "../../../../lib/client/methods/retention.ts";
import { describe } from "../../items.ts";
import { check, checkRefused, checkSays } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { checkAtRest } from "../checks/requests.ts";
import { copiedFacts } from "../model/deletes.ts";
import { CHATS, DAY, dueNow } from "../model/retention.ts";
import type { Operation, Story } from "../story.ts";
import { isData } from "./saving.ts";

const WAIT = 20 * DAY;

function checkOutlook({ model, now, world }: Story, outlook: RetentionOutlook): void {
  const due = dueNow(model, now);
  const going = due.filter(({ standing }) => standing !== "skipped");
  world.count("compared: sweep's dry run");
  checkSays("the dry run of a sweep", outlook, {
    artifacts: going.filter(({ root }) => root.role === "data").length,
    documents: going.filter(({ root }) => root.role === "personal").length,
    needApproval: going.filter(({ standing }) => standing === "approval").length,
    skipped: due.length - going.length,
  });
}

async function change(story: Story, changes: RetentionChanges, known: Story["model"]["retention"]): Promise<void> {
  story.note(JSON.stringify(changes));
  Object.assign(story.model.retention, known);
  const confirm = (outlook: RetentionOutlook) => {
    checkOutlook(story, outlook);
    return true;
  };
  await story.store.setRetention(changes, { confirm });
}

export const retention: Record<string, Operation> = {
  limitChats: {
    weight: 2,
    when: ({ model }) => model.retention.chats === undefined,
    async run(story) {
      const { model, world } = story;
      await change(story, { prefixes: [{ prefix: CHATS, period: "30d" }] }, { chats: 30 * DAY });
      const name = `forgetgate/retention/${world.handles("retention-prefix", CHATS)}`;
      model.store(model.fact({ kind: "revision", name, role: "label", needs: [] }));
    },
  },

  limitDocuments: {
    weight: 1,
    when: ({ model }) => model.documents.length > 0 && model.retention.documents === undefined,
    run: (story) => change(story, { documents: "1y" }, { documents: 365 * DAY }),
  },

  /** The 30 days run from the closing date, or from now if that has passed. */
  close: {
    weight: 1,
    when: ({ model }) => model.documents.length > 0 && model.retention.closesAt === undefined,
    run(story) {
      const closedAt = story.now + story.pick([-2, 0, 1]) * WAIT;
      return change(story, { closedAt }, { closesAt: Math.max(closedAt, story.now) + 30 * DAY });
    },
  },

  reopen: {
    weight: 0.5,
    when: ({ model }) => model.retention.closesAt !== undefined,
    run: (story) => change(story, { closedAt: null }, { closesAt: undefined }),
  },

  download: {
    weight: 2,
    when: ({ model }) => model.retention.closesAt !== undefined,
    async run({ model, client, now }) {
      // A document that finished after the closure has 30 days of its own, unless it has been redacted.
      const late = model.documents.filter(({ finishedAt }) => now < finishedAt + 30 * DAY);
      const isOver = now >= model.retention.closesAt && late.every((each) => model.opening(each).state !== "live");
      if (isOver && late.length > 0) return;
      const page = client.call("downloadRecords", { store: STORE, type: "document" });
      if (isOver) return checkRefused(page, "download_ended", "Honest", "a late download");
      const ids = (await page).items.map(({ id }: { id?: string }) => id).sort();
      const known = model.live(({ name }) => /evidence.*0001$/.test(name)).map(({ document }) => document.id);
      checkSays("the download", { ids }, { ids: known.sort() });
      if (ids.length > 0) model.outsideCopies.push(model.generation);
    },
  },

  /** It holds all that the closure will destroy. A finished document that has no PDF yet gets one. */
  downloadArchive: {
    weight: 1,
    when: ({ model, now }) =>
      now < model.retention.closesAt &&
      model.facts.every(({ state, save, damage }) => !damage && !(save && state === "missing")),
    async run({ model, store }) {
      const files = Object.entries(unzipSync(await buffer(store.downloadArchive())));
      model.outsideCopies.push(model.generation);
      const has = (text: string, ending = "") =>
        files.some(([name, bytes]) => name.endsWith(ending) && Buffer.from(bytes).includes(text));
      for (const fact of model.shown(isData))
        check(has(fact.text), "Nothing lost", `the archive lacks ${describe(fact)}`);
      for (const fact of model
        .live(({ deleted, text }) => deleted && !copiedFacts(model).some((other) => other.text === text))
        .filter(isData))
        check(!has(fact.text), "Permanent", `the archive has ${describe(fact)}, which is deleted`);
      for (const document of model.documents.filter(({ finishedAt }) => finishedAt)) {
        const { state, text } = model.opening(document);
        check(has(text, ".pdf") === (state === "live"), "Honest", `the archive has the wrong PDF of ${document.id}`);
        const pieces =
          state === "live"
            ? [model.piece(document, "evidence", "sealed-copy"), model.piece(document, "personal", "sealed-copy.pdf")]
            : ["redacted-copy", "redacted-copy.pdf"].map((piece) => model.piece(document, "evidence", piece));
        model.store(...pieces.filter((piece) => piece.state === "missing"));
      }
    },
  },

  wait: {
    weight: 3,
    async run(story) {
      const { model, store, world } = story;
      await world.scheduler.sleep(story.pick([1, 1, 2, 2, 19]) * WAIT);
      checkOutlook(story, (await store.sweep({ dryRun: true })).outlook);
      const free = dueNow(model, story.now).filter(({ standing }) => standing === "free");
      await story.tickAfter(0);
      checkAtRest(story, { isAfterSweep: true });
      if (world.disturbances === 0) world.layout.checkReadSince(story.now - 30 * DAY, "the schedule");
      const open = story.forgetsThatAre("awaiting", "held", "disposing").filter(({ roots }) => roots.dueDocuments);
      for (const { root } of free) {
        const isAskedFor = open.some(({ roots }) => roots.names(root, root.save));
        check(
          root.state === "forgotten" || isAskedFor,
          "Never stuck",
          `the sweep left ${describe(root)}, which is due`,
        );
      }
    },
  },
};
