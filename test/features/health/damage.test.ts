import { describe, expect, it } from "vitest";
import { diagnose } from "../../../lib/features/health/doctor.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { manifest } from "../../../lib/store/reads/manifest.ts";
import { BASE_KINDS, keyMatches } from "../../support/object-kinds.ts";
import { connected } from "../transfer/fixtures.ts";

/** Enough records for the catalog and the table to have nodes. */
const FILLERS = Array.from({ length: 8 }, (_, n) => ({ id: `filler/${n}`, content: `${n}`.padEnd(500) }));

/** A base and a tail, each with a small and a large payload. */
async function stocked(overrides = {}, { withNodes = false } = {}) {
  const product = await connected(overrides);
  const { store, ctx, rested, keys } = product;
  await store.save("packed", "packed text");
  await store.save("packed-large", "packed bulk".padEnd(900));
  if (withNodes) await store.saveMany(FILLERS);
  await rested(await requestCleanup(ctx, "s", "operator"));
  await store.save("recent", "recent text");
  await store.save("recent-large", "recent bulk".padEnd(900));
  return {
    ...product,
    remove(bucket: "content" | "backups", ...parts: string[]) {
      const doomed = keys(bucket).filter((key) => parts.every((part) => keyMatches(key, part)));
      expect(doomed).not.toEqual([]);
      for (const key of doomed) product[bucket].objects.delete(key);
    },
    codes: async () => (await store.doctor()).findings.map(({ severity, code }) => `${severity} ${code}`),
  };
}

const imageOf = ({ id }: { id: string }) => id.split("@")[1];

describe("a store", () => {
  it("has no finding while all is well, and the doctor reads no pack or large payload", async () => {
    const { store, content, backups, codes } = await stocked();
    await store.backup();
    const read = [];
    for (const bucket of [content, backups]) {
      for (const method of ["get", "scan", "getStream"]) {
        const original = bucket[method].bind(bucket);
        bucket[method] = (key, ...rest) => read.push(key) && original(key, ...rest);
      }
    }

    expect(await codes()).toEqual([]);
    expect(read.filter((key) => ["pack", "payload", "/uploads/"].some((part) => keyMatches(key, part)))).toEqual([]);
    expect(await store.check({ deep: true })).toMatchObject({ intact: true, read: 4, lost: 0, findings: [] });
  });

  it.each(["packs/s/", ...BASE_KINDS, "/uploads/", "/tail/"])(
    "that has lost %s is damaged, and gives no wrong manifest, until the advice is followed",
    async (part) => {
      const { store, remove, codes } = await stocked({}, { withNodes: true });
      await store.backup();
      const whole = await store.manifest();
      remove("content", part);
      // An index holds no record, so it is built again from the catalog.
      const isIndex = part === "index";
      const next = isIndex ? "forgetgate cleanup s --verify all" : "forgetgate restore s --from latest --salvage";

      expect((await store.doctor()).findings).toMatchObject([{ severity: "damaged", next }]);
      for (const deep of [false, true]) expect((await store.check({ deep })).intact).toBe(false);
      expect(await store.manifest().catch(({ code }) => code)).toEqual(isIndex ? whole : "damaged");

      await (isIndex ? store.cleanup({ verify: "all" }) : store.restore("latest", { salvage: true }));
      expect(await codes()).toEqual([]);
      expect(await store.manifest()).toEqual(whole);
    },
  );

  it.each(["packed text", "packed bulk", "recent text", "recent bulk"])(
    "has no manifest while a byte of %s is changed, and the doctor remembers that",
    async (text) => {
      const { store, content, corrupt, codes } = await stocked();
      const whole = await store.manifest();
      const before = new Map([...content.objects].map(([key, body]) => [key, Buffer.from(body)]));
      corrupt("content", text);

      await expect(store.manifest()).rejects.toMatchObject({ code: "damaged" });
      expect(await codes()).toEqual(["damaged content_changed"]);

      content.restore(before);
      expect((await store.check({ deep: true })).intact).toBe(true);
      expect(await codes()).toEqual([]);
      expect(await store.manifest()).toEqual(whole);
    },
  );

  it("is checked as it is stored, and not as the process remembers it", async () => {
    const { store, corrupt } = await stocked();
    await store.latest("recent");
    corrupt("content", '"name":"recent"');

    expect((await store.check()).damage).toMatchObject([{ fault: "unreadable" }]);
  });

  it("gives its manifest in short pages when reading is slow, and never the last one over changed bytes", async () => {
    let step = 0;
    let skew = 0;
    const now = () => {
      skew += step;
      return Date.now() + skew;
    };
    const { store, ctx, corrupt } = await connected({ clock: { ...systemClock, now } });
    for (let n = 0; n < 40; n++) await store.save(`r${n}`, `text ${n};`.padEnd(400));
    const whole = await manifest(ctx, "s");
    step = 20_000;

    expect((await manifest(ctx, "s", { size: 1000 })).next).toBeLessThan(40);
    expect(await store.manifest()).toEqual(whole);
    for (let n = 0; n < 40; n += 13) {
      corrupt("content", `text ${n};`);
      await expect(store.manifest()).rejects.toMatchObject({ code: "damaged" });
      for (const body of ctx.content.objects.values()) {
        if (body.includes(`uext ${n};`)) body.write("t", body.indexOf(`uext ${n};`));
      }
    }
  });

  it.each([...BASE_KINDS, "/tail/"])(
    "that is too large for a quick look says so, when it has lost %s",
    async (part) => {
      const { ctx, store, remove } = await stocked({}, { withNodes: true });
      await store.backup();
      remove("content", part);

      const { findings } = await diagnose(ctx, "s", 1);

      expect(findings.map(({ code }) => code)).toEqual([
        part === "index" ? "index_damaged" : "content_lost",
        "partly_checked",
        "partly_checked",
      ]);
    },
  );
});

describe("a record that no copy repairs", () => {
  async function withStub() {
    const product = await stocked();
    const { store, corrupt } = product;
    await store.backup();
    await store.save("order", "order text");
    corrupt("content", "order text");
    await store.restore("latest");
    return product;
  }

  it("is a known loss and no damage, and keeps the store from having a manifest until it is saved again", async () => {
    const { store, codes } = await withStub();

    expect(await codes()).toEqual(["notice known_losses"]);
    expect(await store.check({ deep: true })).toMatchObject({ intact: true, lost: 1, losses: [{ name: "order" }] });
    await expect(store.manifest()).rejects.toMatchObject({ code: "lost" });

    await store.save("order", "order text");
    expect(await codes()).toEqual([]);
    expect((await store.manifest()).objects).toHaveLength(10);
  });

  it("shows in the condition of each backup that has the stub, which is still the one to restore", async () => {
    const { store, remove } = await withStub();

    expect(await store.backup()).toMatchObject({ condition: "has-losses" });
    await store.save("order", "order text");
    expect(await store.backup()).toMatchObject({ condition: "sound" });

    const { backups } = await store.backups();
    expect(backups.map(({ condition }) => condition)).toEqual(["sound", "has-losses", "sound"]);
    remove("backups", imageOf(backups[0]), "descriptor");
    remove("content", "pack");
    expect((await store.check()).remedy).toContain(backups[1].id);
  });

  it.each(["rder text", '"id":"order"'])("is damaged anew if %s changes in what remains of it", async (text) => {
    const { store, corrupt, codes } = await withStub();
    corrupt("content", text);

    expect((await store.check({ deep: true })).damage).toMatchObject([{ fault: "changed", name: "order" }]);

    await store.restore("latest");
    expect((await store.check({ deep: true })).intact).toBe(true);
    expect(await codes()).toEqual(["notice known_losses"]);
  });
});

describe("writes that only a backup still has", () => {
  it("are named once each", async () => {
    const { store, remove } = await stocked();
    await store.saveMany([1, 2, 3, 4, 5, 6].map((n) => ({ id: `batch/${n}`, content: `${n}` })));
    await store.backup();
    remove("content", "/tail/");

    const { damaged, damage } = await store.check();

    expect(damaged).toBe(8);
    expect(damage).toContainEqual(expect.objectContaining({ fault: "missing", name: "recent" }));
  });

  it("are found when every other trace of them is gone", async () => {
    const { store, remove, work, codes } = await stocked();
    await store.backup();
    remove("content", "/tail/");
    remove("content", "/seen");
    work.partitions.clear();

    expect(await codes()).toEqual(["damaged writes_lost"]);
    expect((await store.check()).damage.map(({ name }) => name)).toEqual(["recent", "recent-large"]);
  });

  it("do not include what a Forget removed", async () => {
    const { store, forget, codes } = await stocked();
    await store.backup();
    await forget("s", { ids: ["recent", "packed"] });

    expect(await codes()).toEqual([]);
  });
});

describe("a managed backup", () => {
  // "node" covers its tables' nodes too, and a restore needs no index.
  it.each(["pack", "payload", "leaf", "node", "descriptor"])(
    "that has lost %s is damaged, is never advised, and gives way to the next",
    async (part) => {
      const { store, remove, codes } = await stocked({}, { withNodes: true });
      const older = await store.backup();
      const newest = await store.backup();
      remove("backups", imageOf(newest), part);
      remove("content", "pack");

      expect((await store.backups()).backups.map(({ condition }) => condition)).toEqual(["damaged", "sound"]);
      const advice = `forgetgate restore s --from ${older.id} --salvage`;
      expect((await store.doctor()).findings).toMatchObject([
        { code: "content_lost", next: advice },
        { code: "backup_lost", severity: "damaged", message: expect.stringContaining(newest.id) },
      ]);
      expect(await store.check()).toMatchObject({ remedy: advice, findings: [{ code: "backup_lost" }] });

      await store.restore(older.id);
      const renewed = await store.backup();
      expect((await store.backups()).backups.map(({ id }) => id)).toEqual([renewed.id, older.id]);
      expect(await codes()).toEqual([]);
    },
  );

  it("is checked when it is not the newest", async () => {
    const { store, remove, codes } = await stocked();
    const older = await store.backup();
    await store.backup();
    remove("backups", imageOf(older), "pack");

    expect(await codes()).toEqual(["damaged backup_lost"]);
  });

  it("gives way to the next even if nobody has noticed that it is gone", async () => {
    const { store, remove, codes } = await stocked();
    await store.backup();
    remove("backups", "/s/");
    await store.backup();

    expect(await codes()).toEqual([]);
  });

  it.each([{ dryRun: true }, {}])("that a restore with %o found changed is not advised again", async (options) => {
    const { store, corrupt, remove } = await stocked();
    const { id } = await store.backup();
    corrupt("backups", "packed text");
    remove("content", "pack");

    await expect(store.restore(id, options)).rejects.toMatchObject({ code: "damaged_source" });

    expect((await store.backups()).backups).toMatchObject([{ condition: "damaged" }]);
    expect((await store.check()).remedy).toBe("forgetgate restore s --from BUNDLE --salvage");
  });

  it("that changed bytes in the store kept from being made leaves a finding, until a restore", async () => {
    const { ctx, store, corrupt, codes } = await stocked();
    const { id } = await store.backup();
    corrupt("content", "packed text");

    await expect(store.backup()).rejects.toMatchObject({ code: "damaged" });
    await ctx.workflow.idle();
    expect(await codes()).toEqual(["damaged content_changed"]);

    await store.restore(id);
    expect(await codes()).toEqual([]);
  });

  it("in which a deep check found changed bytes leaves only a bundle to advise", async () => {
    const { store, corrupt, remove } = await stocked();
    await store.backup();
    corrupt("backups", "packed text");
    await store.check({ deep: true, backup: "latest" });
    remove("content", "pack");

    expect((await store.backups()).backups).toMatchObject([{ condition: "damaged" }]);
    expect((await store.check()).remedy).toBe("forgetgate restore s --from BUNDLE --salvage");
  });
});

describe("requests and schedules", () => {
  it("are overdue once their time has passed, until they are done", async () => {
    let days = 0;
    const { store, codes, rested, approveShown } = await stocked({
      clock: { ...systemClock, now: () => Date.now() + days * DAY },
    });
    await store.backup();
    await store.scheduleBackups(24);
    const request = await store.forget({ ids: ["recent"] }, { regime: "gdpr" });
    expect(await codes()).toEqual([]);

    days = 40;
    expect(await codes()).toEqual(["overdue scrub_overdue", "overdue backup_overdue", "overdue request_overdue"]);
    expect(await store.check()).toMatchObject({ intact: true, findings: [{}, { code: "request_overdue" }] });

    await rested(await approveShown(request));
    expect(await codes()).toEqual([]);
  });

  it("show damage that only a blocked Forget has met", async () => {
    const { corrupt, forget, codes } = await stocked();
    corrupt("content", "packed text");
    await forget("s", { ids: ["recent"] });

    expect(await codes()).toEqual(["damaged content_changed", "damaged request_blocked"]);
  });
});
