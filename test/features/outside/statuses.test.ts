import { expect, it } from "vitest";
import { acknowledgePurge } from "../../../lib/features/outside/acknowledge.ts";
import { listOutsideCopies, recordOutsideCopy } from "../../../lib/features/outside/copies.ts";
import { addDestination } from "../../../lib/features/outside/registration.ts";
import { destinationStatuses } from "../../../lib/features/outside/statuses.ts";
import { ADA, peopleWorld } from "../people/people.ts";
import { destination } from "./destination.ts";

it("says whether a destination has ever acknowledged, who waits for it, and what it last reported", async () => {
  const { ctx, put, erase, rested } = await peopleWorld();
  await put("chat", [ADA]);
  const slow = await destination((url) => addDestination(ctx, "s", { name: "slow", url, deferred: true, by: "admin" }));
  const status = async () => (await destinationStatuses(ctx, "s"))[0];
  expect(await status()).toMatchObject({ hasAcknowledged: false, waiting: undefined, lastReport: undefined });

  const request = await erase([ADA]);
  const waiting = { count: 1, requests: [request.id] };
  expect(await status()).toMatchObject({ hasAcknowledged: false, isAwaited: true, waiting });

  await acknowledgePurge(ctx, "s", { ticket: slow.purges[0].ticket, count: 12, by: "job" });
  await rested(request);
  expect(await status()).toMatchObject({ hasAcknowledged: true, waiting: undefined, lastReport: { count: 12 } });
});

it("lists tasks apart from other copies", async () => {
  const { ctx, put, erase } = await peopleWorld();
  await put("chat", [ADA]);
  await addDestination(ctx, "s", { name: "paper", by: "admin" });
  await recordOutsideCopy(ctx, "s", { kind: "export", generation: 1, by: "job" });
  await erase([ADA]);
  const kinds = async (only) => (await listOutsideCopies(ctx, "s", { only })).items.map(({ kind }) => kind);

  expect([await kinds("tasks"), await kinds("copies")]).toEqual([["manual"], ["export"]]);
});
