import { expect, it } from "vitest";
import { recordApproval } from "../../../lib/forget/control/decisions.ts";
import { resumeOpenRequests } from "../../../lib/forget/control/resume.ts";
import { getRequest } from "../../../lib/forget/requests/request-table.ts";
import { peopleWorld } from "../../features/people/people.ts";

it("ends a request that another's replacement carried along, after the table has lost its task token", async () => {
  const { ctx, work, put, ask, erase, rested } = await peopleWorld();
  await put("chat", ["user-1"]);
  await put("profile", ["user-2"]);
  const request = await ask(["user-1"]);
  // The approver dies before waking the execution.
  await recordApproval(ctx, request.id, { by: "approver", effect: request.preview.effect, secondPerson: true });
  await erase(["user-2"]);
  expect(["running", "disposing"]).toContain((await getRequest(ctx, request.id)).status);

  work.restore([]);
  await getRequest(ctx, request.id);
  await resumeOpenRequests(ctx, "s");

  expect((await rested(request)).status).toBe("complete");
});
