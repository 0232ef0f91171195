import { describe, expect, it, vi } from "vitest";
import { examineBackups } from "../../../lib/features/health/backup-condition.ts";
import { glanceAtBackups } from "../../../lib/features/health/list-backups.ts";
import { submitRequest } from "../../../lib/forget/requests/submit.ts";
import { enter } from "../../../lib/storage/journal/gate.ts";
import { crowdedStore } from "./crowded-store.ts";

async function backedUp() {
  const world = await crowdedStore();
  const { ctx, backups, rested } = world;
  await rested(await submitRequest(ctx, "s", { kind: "backup", by: "admin" }));
  const head = await enter(ctx, "s");
  return {
    ...world,
    head,
    conditions: async (maxRows?: number) =>
      (await glanceAtBackups(ctx, head, maxRows)).map(({ condition }) => condition),
    lose: (part: string) => backups.objects.delete([...backups.objects.keys()].find((key) => key.includes(part))),
  };
}

describe("the listing of managed backups", () => {
  it("examines small ones, and reads only the descriptor of a large one", async () => {
    const { backups, conditions } = await backedUp();
    expect(await conditions()).toEqual(["sound"]);
    const [get, list] = [vi.spyOn(backups, "get"), vi.spyOn(backups, "list")];

    expect(await conditions(1)).toEqual(["partly-checked"]);

    expect([get.mock.calls.length, list.mock.calls.length]).toEqual([1, 0]);
  });

  it("shows the damage that an earlier look has noted", async () => {
    const { ctx, head, conditions, lose } = await backedUp();
    lose("/catalog-");
    await examineBackups(ctx, head);

    expect(await conditions(1)).toEqual(["damaged"]);
  });

  it("shows that a descriptor is lost", async () => {
    const { conditions, lose } = await backedUp();
    lose("descriptor");

    expect(await conditions(1)).toEqual(["damaged"]);
  });
});
