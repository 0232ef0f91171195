import { HOUR } from "../../../../lib/kernel/common/time.ts";
import { describe } from "../../items.ts";
import { check } from "../../violation.ts";
import { deletionEffect } from "../model/effects.ts";
import type { Story } from "../story.ts";

/** A pass has taken every deleted item that nothing needs. The watcher has searched for their bytes as it ended. */
export function checkPurged({ model, world }: Story, after: string): void {
  const [left] = deletionEffect(model, () => true).removed;
  check(!left, "Gone", `${left && describe(left)} is deleted, and still stored after ${after}`);
  world.count("compared: bytes of deleted items");
}

/** The schedule runs the pass within the hour, unless a fault or a lost table has left it to the daily pass. */
export async function waitForPass(story: Story): Promise<void> {
  const { model, world } = story;
  await story.tickAfter(HOUR);
  if (world.disturbances === 0 && !model.hasLostTables) checkPurged(story, "an hour");
}
