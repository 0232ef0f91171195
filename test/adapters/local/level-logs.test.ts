import { cpSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ClassicLevel } from "classic-level";
import { describe, expect, it } from "vitest";
import { assertLogsAreWhole } from "../../../lib/adapters/local/level-logs.ts";
import { connect } from "../../../lib/index.ts";
import { scratchFolder } from "../../support/scratch.ts";

const LOG = "tables/000003.log";
const MANIFEST = "tables/MANIFEST-000002";

function releasedHome() {
  const home = scratchFolder();
  cpSync(join(import.meta.dirname, "../../fixtures/home-1"), home, { recursive: true });
  return home;
}

const cutShort = (file: string) => truncateSync(file, statSync(file).size - 5);
const changeByte = (file: string) => writeFileSync(file, readFileSync(file).fill("#", 20, 21));

async function open(home: string) {
  const client = await connect(home);
  return client
    .store("sample")
    .manifest()
    .finally(() => client.close());
}

describe("a data folder of version 0.1", () => {
  it.each([
    ["a log that is cut short", LOG, cutShort],
    ["a log that ends between the records of one write", LOG, (file) => truncateSync(file, 32_768)],
    ["a changed log", LOG, changeByte],
    ["no log", LOG, rmSync],
    ["a manifest that is cut short", MANIFEST, cutShort],
  ])("with %s is refused, and left as it was", async (_, file, harm) => {
    const home = releasedHome();
    harm(join(home, file));
    const files = ["format.json", ...readdirSync(join(home, "tables")).map((name) => `tables/${name}`)];
    const contents = () => files.map((name) => readFileSync(join(home, name), "hex"));
    const before = contents();

    await expect(open(home)).rejects.toMatchObject({
      code: "tables_damaged",
      message: expect.stringContaining("Open requests"),
    });

    expect(contents()).toEqual(before);
  });

  it("opens once its log is cut where the error says", async () => {
    const home = releasedHome();
    cutShort(join(home, LOG));
    const { next } = await open(home).catch((error) => error);

    truncateSync(join(home, LOG), Number(/truncate -s (\d+)/.exec(next)[1]));

    expect(await open(home)).toEqual(await open(releasedHome()));
  });
});

it("takes a log for whole however its writes lie across blocks", async () => {
  for (let size = 32_730; size < 32_750; size++) {
    const folder = scratchFolder();
    const database = new ClassicLevel(folder);
    for (const length of [size, 100_000, 0]) await database.put("k", "v".repeat(length));
    await database.close();

    await expect(assertLogsAreWhole(folder)).resolves.toBeUndefined();
  }
});
