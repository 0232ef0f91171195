import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createKeyFile, fileKeys } from "../../lib/adapters/local/file-keys.ts";
import { localHosting } from "../../lib/adapters/local/local-hosting.ts";
import { LocalWorkflow } from "../../lib/adapters/local/local-workflow.ts";
import { HOOKS } from "../../lib/app/hooks.ts";
import { fileRequest } from "../../lib/features/register/file-request.ts";
import { approve } from "../../lib/forget/control/decisions.ts";
import { waitForRequest } from "../../lib/forget/control/resume.ts";
import { getRequest } from "../../lib/forget/requests/request-table.ts";
import type { Roots } from "../../lib/forget/requests/roots.ts";
import * as productSteps from "../../lib/forget/steps/steps.ts";
import { type Context, DEFAULT_TUNING } from "../../lib/kernel/ports/context.ts";
import { systemClock } from "../../lib/kernel/ports/system.ts";
import { MemoryObjectStore } from "./memory-object-store.ts";
import { MemoryTable } from "./memory-table.ts";

/** Small enough that a few saves span several packs, catalog blocks and large payloads. */
export const TINY = { ...DEFAULT_TUNING, packBytes: 2048, inlineBytes: 512, catalogBlockRows: 3 };

type StepName = keyof typeof productSteps;

/** The real product on in-memory storage. `before(step, action)` runs an action once, ahead of a step. */
export async function installation(overrides: Partial<Context> = {}) {
  const keysFolder = mkdtempSync(join(tmpdir(), "forgetgate-keys-"));
  await createKeyFile(keysFolder);
  const hooks = new Map<string, () => Promise<unknown>>();
  const steps = Object.fromEntries(
    Object.entries(productSteps).map(([name, step]) => [
      name,
      async (context, input) => {
        const hook = hooks.get(name);
        hooks.delete(name);
        await hook?.();
        return step(context, input);
      },
    ]),
  );
  const errors: unknown[] = [];
  const logs: { event: string }[] = [];
  const workflow = new LocalWorkflow(() => ctx, { steps, onError: (error) => errors.push(error) });
  const storage = {
    content: new MemoryObjectStore(),
    backups: new MemoryObjectStore(),
    witness: new MemoryObjectStore(),
    journal: new MemoryTable(),
    work: new MemoryTable(),
  };
  const ctx = {
    ...storage,
    keys: fileKeys(keysFolder),
    workflow,
    clock: systemClock,
    random: randomBytes,
    log: (event, fields) => logs.push({ event, ...fields }),
    tuning: TINY,
    hooks: HOOKS,
    ...localHosting("test"),
    ...overrides,
  } as Context;
  onTestFinished(async () => {
    await workflow.close();
    rmSync(keysFolder, { recursive: true });
  });

  /** The request once no execution has anything left to do. */
  const rested = async ({ id }: { id: string }) => {
    await workflow.idle();
    return getRequest(ctx, id);
  };
  const approveShown = async ({ id }: { id: string }, scope?: "exact" | "cascade") => {
    const { preview } = await waitForRequest(ctx, id, 60_000);
    return approve(ctx, id, { by: "approver", effect: preview.effect, scope, secondPerson: true });
  };
  return {
    ...storage,
    ctx,
    errors,
    logs,
    rested,
    approveShown,
    before: (step: StepName, action: () => Promise<unknown>) => hooks.set(step, action),
    /** Requests, approves what the preview shows, and waits. */
    async forget(store: string, roots: Roots, scope?: "exact" | "cascade") {
      const request = await rested(await fileRequest(ctx, store, roots, "requester"));
      return request.status === "awaiting" ? rested(await approveShown(request, scope)) : request;
    },
    /** Where a text occurs in any key, object, row or log line. */
    traces(text: string) {
      const places = [];
      for (const bucket of ["content", "backups", "witness"]) {
        for (const [key, body] of storage[bucket].objects)
          if (key.includes(text) || body.includes(text)) places.push(key);
      }
      for (const table of ["journal", "work"]) {
        const rows = [...storage[table].partitions].map(([name, items]) => [name, [...items]]);
        if (JSON.stringify(rows).includes(text)) places.push(table);
      }
      return JSON.stringify(logs).includes(text) ? [...places, "logs"] : places;
    },
  };
}
