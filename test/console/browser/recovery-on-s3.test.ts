import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { AWS_HOSTING } from "../../../lib/adapters/aws/aws-hosting.ts";
import { openLocalTables } from "../../../lib/adapters/local/local-tables.ts";
import { restartRequest } from "../../../lib/forget/control/resume.ts";
import { type Emulator, startMinio } from "../../../scripts/emulators.ts";
import { story } from "../../forget/faults/story.ts";
import { createBucket } from "../../support/emulators.ts";
import { TINY } from "../../support/installation.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { button, expectText, inspect, suiteBrowser } from "./browser.ts";
import { deploy, signIn } from "./deployment.ts";

/** The first run installs the emulators. */
const INSTALL_MILLISECONDS = 900_000;

let minio: Emulator;
beforeAll(async () => {
  minio = await startMinio();
}, INSTALL_MILLISECONDS);
afterAll(() => minio.stop());
const open = suiteBrowser();

it("backs up, finds damage and restores, on versioned S3 buckets", { timeout: 180_000 }, async () => {
  const [content, backups, witness] = await Promise.all([0, 1, 2].map(() => createBucket(minio, true)));
  const { journal, work, close } = await openLocalTables(scratchFolder());
  onTestFinished(close);
  const { ctx, kept, text, jump } = await story({ content, backups, witness, journal, work, ...AWS_HOSTING });
  const { url } = await deploy(ctx, ["s:owner"]);
  const page = await open(`${url}/stores/s/backups`);
  const go = (name: string) => page.getByRole("navigation").getByRole("link", { name }).click();
  /** On AWS a request waits until no other Lambda can still be writing to the old image. */
  const letFinish = async () => {
    await page.waitForURL("**/requests/*");
    const id = page.url().split("/").at(-1);
    const status = async () => {
      jump(TINY.writeMilliseconds / 4);
      return (await restartRequest(ctx, id)).status;
    };
    await expect.poll(status, { interval: 1000, timeout: 60_000 }).toBe("complete");
  };
  await signIn(page);

  await button(page, "Back up now").click();
  await letFinish();
  for (const { key } of await content.list("images/s/")) {
    const body = await content.get(key);
    if (!body?.includes("survivor")) continue;
    body.write("#", body.indexOf("survivor"));
    await content.put(key, body);
  }
  await go("Status");
  await button(page, "Check every byte").click();
  await expectText(page.getByRole("row", { name: "kept" }), "kept");
  await inspect(page, "damage-on-s3");

  await go("Backups");
  await button(page, "Restore…").click();
  await expectText(page.getByRole("row", { name: "kept" }), "Repaired");
  await button(page, "Restore").click();
  await letFinish();

  await expectText(page, "Signature verified");
  expect(await text(kept)).toBe("survivor");
});
