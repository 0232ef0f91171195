import { open, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it } from "vitest";
import { DeferredFile, ZipWriter } from "../../../lib/client/archive/zip-writer.ts";
import { suiteFolder } from "../../support/clients.ts";
import { readZip } from "../../support/zip.ts";

const folder = suiteFolder();

it("writes more than 65,535 entries", { timeout: 120_000 }, async () => {
  const path = join(folder(), "many.zip");
  const zip = new ZipWriter(Date.now());
  const index = new DeferredFile("index.txt");
  const numbers = Array.from({ length: 66_000 }, (_, number) => String(number));
  for (const number of numbers) {
    zip.add(`${number}.txt`, Buffer.from(number), number.endsWith("00"));
    index.append(`${number}\n`);
  }
  zip.addDeferred(index);
  await writeFile(path, zip.end());

  const entries = await readZip(path);
  expect(Object.keys(entries)).toHaveLength(66_001);
  expect(numbers.filter((number) => entries[`${number}.txt`].text !== number)).toEqual([]);
  expect(entries["index.txt"].text).toBe(`${numbers.join("\n")}\n`);
});

it("writes an entry of over 4 GiB, and one after it", { timeout: 600_000 }, async () => {
  const path = join(folder(), "large.zip");
  const zip = new ZipWriter(Date.now());
  const file = await open(path, "w");
  const zeros = Buffer.alloc(2 ** 24);
  let position = 0;
  // Zeros are skipped, so the file is sparse and takes no room.
  const write = async (bytes) => {
    if (!zeros.equals(bytes)) await file.write(bytes, 0, bytes.length, position);
    position += bytes.length;
  };
  zip.add("first.txt", Buffer.from("before the limit"), false);
  const entry = zip.open("large.bin");
  for (let written = 0; written <= 2 ** 32; written += zeros.length) {
    entry.write(zeros);
    await write(zip.drain());
  }
  entry.close();
  zip.add("last.txt", Buffer.from("past the limit"), true);
  for (const bytes of zip.end()) await write(bytes);
  await file.close();

  expect(await readZip(path)).toMatchObject({
    "first.txt": { text: "before the limit" },
    "large.bin": { size: 2 ** 32 + zeros.length },
    "last.txt": { text: "past the limit" },
  });
});
