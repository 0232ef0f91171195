import { setImmediate } from "node:timers/promises";
import { expect, it, onTestFinished, vi } from "vitest";
import { leased } from "../../../lib/storage/journal/lease.ts";
import { installation } from "../../support/installation.ts";

it("ends dozens of writes under one lease, with no warning about their listeners", async () => {
  const { ctx } = await installation();
  const [warned, ended] = [vi.fn(), vi.fn()];
  process.on("warning", warned);
  onTestFinished(() => void process.off("warning", warned));

  await leased(ctx, "s", async (lease) => {
    for (let write = 0; write < 40; write++) lease().addEventListener("abort", () => ended());
  });
  await setImmediate();

  expect(ended).toHaveBeenCalledTimes(40);
  expect(warned).not.toHaveBeenCalled();
});
