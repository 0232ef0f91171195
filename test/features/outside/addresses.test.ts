import { describe, expect, it } from "vitest";
import { checkDestinationUrl } from "../../../lib/features/outside/destination-url.ts";
import { callDestination } from "../../../lib/features/outside/purge-call.ts";
import type { PurgeEvent } from "../../../lib/features/outside/purge-event.ts";
import type { Context } from "../../../lib/kernel/ports/context.ts";
import { answering, listen } from "./destination.ts";

// This function only parses: none of these addresses is looked up or connected to.
function verdict(url: string, isLocal: boolean) {
  try {
    return checkDestinationUrl(url, isLocal) && "allowed";
  } catch (error) {
    expect(error.message).not.toContain("CANARY");
    return error.code;
  }
}

describe("a destination's URL", () => {
  it.each([
    ["https://hooks.example.com/purge", "allowed", "allowed"],
    ["http://hooks.example.com/CANARY", "insecure_url", "insecure_url"],
    ["http://localhost:8080/", "allowed", "private_address"],
    ["https://127.0.0.1/CANARY", "allowed", "private_address"],
    ["https://2130706433/", "allowed", "private_address"],
    ["https://[::1]/", "allowed", "private_address"],
    ["https://10.0.0.1/", "private_address", "private_address"],
    ["https://169.254.0.1/", "private_address", "private_address"],
    ["https://100.64.0.1/", "private_address", "private_address"],
    ["https://0.0.0.0/", "private_address", "private_address"],
    ["https://[::ffff:192.168.0.1]/", "private_address", "private_address"],
    ["https://[fd00::1]/", "private_address", "private_address"],
    ["file:///CANARY", "invalid_url", "invalid_url"],
    ["CANARY", "invalid_url", "invalid_url"],
  ])("%s is %s locally and %s on AWS", (url, local, deployed) => {
    expect([verdict(url, true), verdict(url, false)]).toEqual([local, deployed]);
  });

  it("must fit in what KMS wraps", () => {
    expect(verdict(`https://example.com/${"é".repeat(400)}`, false)).toBe("invalid_url");
  });

  it.each(["https://localhost", "https://127.0.0.1", "http://localhost"])(
    "is judged again by the address that %s leads to, before any connection",
    async (origin) => {
      const { server, port } = await listen(answering(204));
      let connections = 0;
      server.on("connection", () => connections++);
      const deployed = { clock: { now: Date.now } } as Context;
      const endpoint = { url: new URL(`${origin}:${port}`), secret: "whsec_dGVzdA==" };

      expect(await callDestination(deployed, endpoint, {} as PurgeEvent)).toHaveProperty("failure", "private_address");
      expect(connections).toBe(0);
    },
  );
});
