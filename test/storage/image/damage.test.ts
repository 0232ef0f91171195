import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { previewForget } from "../../../lib/features/preview/explain.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { accept } from "../../../lib/store/decisions/decide.ts";
import { history, recall } from "../../../lib/store/decisions/streams.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { manifest } from "../../../lib/store/reads/manifest.ts";
import { readMany } from "../../../lib/store/reads/read.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { DECISION, story } from "../../forget/faults/story.ts";

const NAMED = ["damaged"];

const position = fc.nat(2 ** 20);
const harms = fc.oneof(
  fc.record({ kind: fc.constant("flip"), position, bit: fc.nat(7) }),
  fc.record({ kind: fc.constant("flip"), position: fc.nat(24), bit: fc.nat(7) }),
  fc.record({ kind: fc.constantFrom("cut", "swap", "delete"), position }),
  fc.record({ kind: fc.constantFrom("insert", "overwrite"), position, bytes: fc.uint8Array({ minLength: 1 }) }),
);

/** "swap" puts another object of the same sort in its place, whose checksums are all in order. */
function harm(objects: Map<string, Buffer>, keys: string[], target: number, { kind, position, bit, bytes }): void {
  const key = keys[target % keys.length];
  const body = Buffer.from(objects.get(key));
  const at = position % body.length;
  const [before, after] = [body.subarray(0, at), body.subarray(at)];
  if (kind === "flip") body[at] ^= 1 << bit;
  if (kind === "overwrite") Buffer.from(bytes).copy(body, at);
  objects.set(key, kind === "cut" ? before : kind === "insert" ? Buffer.concat([before, bytes, after]) : body);
  if (kind === "swap") objects.set(key, objects.get(keys[position % keys.length]));
  if (kind === "delete") objects.delete(key);
}

/** A base and a tail, each with single saves, a batch, a large payload and a decision. */
async function library() {
  const world = await story();
  const { ctx, put, note, kept, rested } = world;
  const survivors = new Map([[kept, "survivor"]]);
  let expected = null;
  for (const part of ["base", "tail"]) {
    const items = [10, 400, 450, 2000].map((size) => ({ id: `${part}/${size}`, payload: `${part}`.padEnd(size, ".") }));
    const references = await saveMany(ctx, "s", items);
    for (const [index, reference] of references.entries()) survivors.set(reference, items[index].payload);
    survivors.set(await put(`${part}/single`, "single", kept), "single");
    await put(`${part}/derived`, "CANARY derived", note);
    ({ id: expected } = await accept(ctx, "s", { ...DECISION, key: part, expected, stream: "r", roots: references }));
    if (part === "base") await rested(await requestCleanup(ctx, "s", "operator"));
  }
  const effectOf = async (cold) => {
    const { effect, damaged } = await previewForget(cold, "s", { revisions: [note] });
    if (damaged.length > 0) throw Object.assign(new Error("The preview reports damage."), { code: "damaged" });
    return effect;
  };
  const questions = [
    ...[...survivors.keys()].map((reference) => (cold) => readMany(cold, "s", [reference])),
    (cold) => listRevisions(cold, "s"),
    (cold) => history(cold, "s", "r"),
    (cold) => recall(cold, "s", { stream: "r", purpose: "p", eligible: true }),
    (cold) => manifest(cold, "s"),
    effectOf,
  ];
  // A preview notes the tail. Nothing else would show that a tail object has been deleted.
  await world.ask();
  return { ...world, survivors, questions };
}

describe.each([
  ["pack", /^packs\/.*\/\d+$/],
  ["catalog leaf", /\/catalog-/],
  ["catalog node", /\/tree-/],
  ["table node", /\/table-/],
  ["index part", /\/index-/],
  ["descriptor", /descriptor/],
  ["large payload", /payload-|uploads/],
  ["tail object", /tail\//],
])("a damaged %s", (sort, pattern) => {
  const keysOf = (objects) => [...objects.keys()].filter((key) => pattern.test(key)).sort();

  it("gives each read and plan the right answer or a named error", async () => {
    const { ctx, content, questions } = await library();
    const intact = content.snapshot();
    const answers = await Promise.all(questions.map((ask) => ask({ ...ctx })));
    let refusals = 0;
    const property = fc.asyncProperty(fc.nat(), harms, async (target, how) => {
      fc.pre(sort !== "tail object" || how.kind !== "delete");
      content.restore(intact);
      harm(content.objects, keysOf(intact), target, how);
      const cold = { ...ctx };
      for (const [index, ask] of questions.entries()) {
        await ask(cold).then(
          (answer) => expect(JSON.stringify(answer)).toBe(JSON.stringify(answers[index])),
          (error) => {
            refusals++;
            expect(NAMED, error.stack).toContain(error.code);
          },
        );
      }
    });
    await fc.assert(property, { numRuns: 80, seed: 1 });
    // An index says nothing that the catalog does not.
    if (sort === "index part") expect(refusals).toBe(0);
    else expect(refusals).toBeGreaterThan(50);
  });

  it("stops a Forget before retire, unless every survivor is whole afterwards", async () => {
    const endings = new Set<string>();
    const property = fc.asyncProperty(fc.nat(), harms, async (target, how) => {
      const { ctx, content, survivors, forgetNote, traces } = await library();
      harm(content.objects, keysOf(content.objects), target, how);
      const { status, blocker } = await forgetNote();
      endings.add(status);
      if (status === "blocked") {
        expect(blocker.code).toBe("damaged");
        expect(await enter(ctx, "s")).toMatchObject({ phase: "open", generation: 1 });
        return;
      }
      expect(status).toBe("complete");
      const artifacts = await readMany({ ...ctx }, "s", [...survivors.keys()], { rebind: true });
      expect(artifacts.map(({ bytes }) => bytes.toString())).toEqual([...survivors.values()]);
      expect(await history({ ...ctx }, "s", "r")).toHaveLength(2);
      expect(traces("CANARY")).toEqual([]);
    });
    await fc.assert(property, { numRuns: 20, seed: 1, endOnFailure: true });
    if (sort === "index part") expect([...endings]).toEqual(["complete"]);
    else expect(endings).toContain("blocked");
  });
});
