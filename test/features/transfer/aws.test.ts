import { randomBytes } from "node:crypto";
import { expect, it, onTestFinished } from "vitest";
import { createApiHandler } from "../../../lib/adapters/aws/aws-handler.ts";
import { AWS_HOSTING } from "../../../lib/adapters/aws/aws-hosting.ts";
import { connect } from "../../../lib/index.ts";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { addLinks, credentialsOf, granting, iamOf, REGION, startGateway } from "../../adapters/aws/gateway.ts";
import { filesIn, revision } from "../../kernel/graft/fixtures.ts";
import { installation } from "../../support/installation.ts";
import { folderOf, newPath } from "./fixtures.ts";

const LAMBDA_BYTES = 6 * 2 ** 20;

it("a folder goes in and out through signed calls that fit a Lambda, with large payloads by link", async () => {
  const { ctx } = await installation({ tuning: DEFAULT_TUNING });
  const policies = { app: granting("s:read", "s:write") };
  const handler = createApiHandler({ ...ctx, ...AWS_HOSTING }, { iam: iamOf(policies) });
  const sizes: number[] = [];
  const measured = async (event) => {
    const result = await handler(event);
    sizes.push(JSON.stringify(event).length, JSON.stringify(result).length);
    return result;
  };
  const links = await addLinks(ctx.content);
  const gateway = await startGateway(measured, policies);
  onTestFinished(() => void [links.close(), gateway.close()]);
  const store = (await connect(gateway.url, { iam: { region: REGION, credentials: credentialsOf("app") } })).store("s");
  const payloads = [7 * 2 ** 20, ...Array(7).fill(2 ** 20 - 500)];
  const folder = await folderOf(payloads.map((size, n) => revision(`r${n}`, randomBytes(size))));
  const copy = newPath();

  await store.import(folder);
  await store.export(copy);

  expect(filesIn(copy)).toEqual(filesIn(folder));
  expect(links.transfers).toEqual(["PUT", "GET"]);
  expect(Math.max(...sizes)).toBeLessThan(LAMBDA_BYTES);
});
