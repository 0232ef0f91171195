import { execFile } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, it, onTestFinished, vi } from "vitest";
import { connect } from "../../../lib/index.ts";
import { MINUTE } from "../../../lib/kernel/common/time.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { filesWithCanary } from "../../forget/faults/local-folder.ts";
import { DIST } from "../../support/cli.ts";
import { scratchFolder } from "../../support/scratch.ts";

it("removes deleted bytes within the hour while an application keeps the folder open", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  let ahead = 0;
  const home = scratchFolder();
  const client = await connect(home, { clock: { ...systemClock, now: () => Date.now() + ahead } });
  onTestFinished(() => client.close());
  const store = client.store("s");
  await store.save("tea", "CANARY");
  await store.delete("tea");

  ahead = 45 * MINUTE;
  vi.advanceTimersByTime(5 * MINUTE);

  await vi.waitFor(() => expect(filesWithCanary(home)).toEqual([]), { timeout: 20_000 });
});

it("runs a pass that is due when a script ends without closing its client", async () => {
  const home = scratchFolder();
  const script = `
    const { connect } = await import("${pathToFileURL(join(DIST, "index.js"))}");
    const store = (await connect(process.argv[1])).store("s");
    await store.save("tea", "CANARY");
    await store.delete("tea");
    const { now } = Date;
    Date.now = () => now() + ${45 * MINUTE};`;

  await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script, home], { timeout: 40_000 });

  expect(filesWithCanary(home)).toEqual([]);
});
