import { expect, it } from "vitest";
import { runCli } from "../support/cli.ts";
import { suiteFolder } from "../support/clients.ts";

const folder = suiteFolder();
const cli = (line: string, env = {}) => runCli(folder(), line.split(" "), { env });

it("keeps a ticket, a reason and the user's own date, and names the actor until that name is erased", async () => {
  await cli("create acme");
  await cli("settings acme --ticket-pattern DSR-#");
  const token = (await cli("token --subject Clerk --role acme:request")).stdout.trim();
  const asClerk = { FORGETGATE_TOKEN: token, TZ: "Australia/Sydney" };
  const { principal } = (await cli("staff introduce --json", asClerk)).json();
  const { request } = (await cli("access file acme ada --ticket dsr-9 --received 2020-02-01 --json", asClerk)).json();

  await cli(`reject ${request.id} --reason-code identity-unverified`);

  const { stdout } = await cli(`register show ${request.id}`);
  expect(stdout).toMatch(/Received +2020-02-01\nDue +2020-03-01 late/);
  expect(stdout).toMatch(/Requested by +Clerk .*identity was not verified.*Ticket +DSR-9/s);
  await cli(`staff erase ${principal} --yes`);
  expect((await cli("staff list --json")).json()).toEqual([{ principal, erased: true }]);
  expect((await cli("settings acme --no-ticket-pattern --json")).json()).toEqual({ verify: "written" });
});
