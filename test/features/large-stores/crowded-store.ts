import { expect } from "vitest";
import { addAliases } from "../../../lib/features/people/admit.ts";
import { attribute } from "../../../lib/features/people/attribute.ts";
import { mergePeople, unalias } from "../../../lib/features/people/change-people.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { readDescriptor } from "../../../lib/storage/base/descriptor.ts";
import { PinnedReader } from "../../../lib/storage/base/pinned-reader.ts";
import { allLeaves } from "../../../lib/storage/base/span-tree.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { liveSite } from "../../../lib/store/access/seen-tail.ts";
import { accept } from "../../../lib/store/decisions/decide.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { TINY } from "../../support/installation.ts";
import { ADA, BOB, peopleWorld } from "../people/people.ts";

export const LARGE = { ...TINY, wholeReadBytes: 0 };
const BYSTANDERS = 300;

export const times = (length: number) => Array.from({ length }, (_, index) => index);

/** The store "s", loaded in part as a large one is, with a few tangled people among many bystanders. */
export async function crowdedStore(overrides = {}) {
  const world = await peopleWorld({ tuning: LARGE, ...overrides });
  const { ctx, put, rested } = world;
  const pack = async () => rested(await requestCleanup(ctx, "s", "admin"));
  await saveMany(
    ctx,
    "s",
    times(BYSTANDERS).map((n) => ({ id: `other/${n}`, payload: `text ${n}`, about: [`user-${n}`] })),
  );
  const chat = await put("chat", [ADA]);
  const letter = await put("letter", [BOB]);
  const summary = await put("summary", [], chat, letter);
  const scan = await put("scan", []);
  await put("transcript", [], scan);
  await put("old-account", ["ada-before"]);
  await addAliases(ctx, "s", ADA, ["ada-7", "ada-desk"]);
  await accept(ctx, "s", {
    stream: "memory",
    key: "k",
    actor: "app",
    reason: "r",
    purpose: "p",
    expected: null,
    roots: [summary],
  });
  await pack();
  await attribute(ctx, "s", scan, [ADA]);
  await mergePeople(ctx, "s", ADA, "ada-before", "admin");
  await unalias(ctx, "s", "ada-desk", "admin");
  await put("desk-note", ["ada-desk"]);
  await pack();
  await put("recent", [], summary);

  return { ...world, ...askingCold(world, "s"), chat, summary, scan, pack };
}

export function askingCold({ ctx, content }, store: string) {
  /** Runs with empty caches, and gives the share of the catalog's leaves that were read meanwhile. */
  async function cold<T>(ask: (ctx) => Promise<T>, tuning = ctx.tuning) {
    const head = await enter(ctx, store);
    const { runs } = await readDescriptor(liveSite(ctx, head), head.image.descriptor);
    const tops = runs.flatMap(({ catalog }) => catalog);
    const leaves = await allLeaves(new PinnedReader(ctx, "content", { afresh: true }), tops);
    const read = new Set<string>();
    const { get } = content;
    content.get = (key, range) => {
      read.add(key);
      return get.call(content, key, range);
    };
    try {
      const answer = await ask({ ...ctx, tuning });
      return { answer, share: leaves.filter(({ key }) => read.has(key)).length / leaves.length };
    } finally {
      content.get = get;
    }
  }
  const fromWhole = <T>(ask: (ctx) => Promise<T>) => cold(ask, { ...ctx.tuning, wholeReadBytes: Infinity });
  return { cold, fromWhole };
}

export const SMALL_SHARE = 0.2;

/** Asks from part of the catalog and from all of it, and gives the answer on which they agree. */
export async function bothWays({ cold, fromWhole }, ask) {
  const part = await cold(ask);
  const whole = await fromWhole(ask);
  expect(part.answer).toEqual(whole.answer);
  expect(part.share).toBeLessThan(SMALL_SHARE);
  expect(whole.share).toBe(1);
  return part.answer;
}
