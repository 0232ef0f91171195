import { setImmediate } from "node:timers/promises";
import { afterEach, describe, expect, it, vi } from "vitest";
import { LocalWorkflow } from "../../../lib/adapters/local/local-workflow.ts";
import { failed, invalid } from "../../../lib/kernel/errors/errors.ts";

const to = (next, more = {}) => ({ request: "q", run: "r", next, wait: 0, rounds: 0, image: "", ranges: [], ...more });
const attemptDead = () => Object.assign(new Error("dead"), { name: "AttemptDead" });

/** The real definition and interpreter, around steps whose answers each test scripts. */
function scripted(script = {}) {
  const calls = [];
  const logs = [];
  const tokens = [];
  const answers = {
    preview: () => to("authorize"),
    authorize: (_, { token }) => void tokens.push(token),
    begin: () => to("copy", { image: "i", ranges: [0, 1] }),
    copyRange: () => undefined,
    seal: () => to("retire"),
    retire: () => to("switch"),
    switchImage: () => to("dispose"),
    dispose: () => to("end"),
    recover: () => to("end"),
    ...script,
  };
  const steps = Object.fromEntries(
    Object.entries(answers).map(([name, answer]) => [
      name,
      async (ctx, input) => {
        calls.push(name);
        return answer(ctx, input);
      },
    ]),
  );
  const workflow = new LocalWorkflow(() => ({ workflow, log: (...entry) => logs.push(entry) }), { steps });
  const run = async () => {
    await workflow.start("q", "r");
    await workflow.idle();
  };
  return { workflow, run, calls, logs, tokens };
}

afterEach(() => vi.useRealTimers());

describe("the state machine in local mode", () => {
  it("waits for its token, then runs every step in order", async () => {
    const { workflow, run, calls, tokens } = scripted();
    await run();
    await run();
    expect(calls).toEqual(["preview", "authorize"]);
    expect(await workflow.isAlive("r")).toBe(true);
    expect(await workflow.wake("another")).toBe(false);

    expect(await workflow.wake(tokens[0])).toBe(true);
    await workflow.idle();
    expect(calls.slice(2)).toEqual(["begin", "copyRange", "copyRange", "seal", "retire", "switchImage", "dispose"]);
    expect(await workflow.wake(tokens[0])).toBe(false);
    expect(await workflow.isAlive("r")).toBe(false);
  });

  it("goes on when authorize answers its own token", async () => {
    const { run, calls } = scripted({ authorize: (ctx, { token }) => void ctx.workflow.wake(token) });
    await run();
    expect(calls.at(-1)).toBe("dispose");
  });

  it("retries a failing step, then hands its cursor to recover and logs only the code", async () => {
    const recover = vi.fn(() => to("end"));
    const { run, calls, logs } = scripted({
      preview: () => to("retire", { image: "i" }),
      retire: () => Promise.reject(failed("unreachable", "about someone@example.com")),
      recover,
    });
    await run();
    expect(calls).toEqual(["preview", "retire", "retire", "retire", "retire", "recover"]);
    expect(recover.mock.calls[0][1]).toEqual(to("retire", { image: "i" }));
    expect(logs[0]).toEqual(["step_failed", { step: "retire", code: "unreachable", kind: "ForgetgateError" }]);
  });

  it("fails at once on bad input", async () => {
    const { run, calls, logs } = scripted({ preview: () => Promise.reject(invalid("bad_input", "no")) });
    await run();
    expect(calls).toEqual(["preview"]);
    expect(logs.at(-1)).toEqual(["execution_failed", { request: "q" }]);
  });

  it("stops copying a dead attempt, and recovers only when no range is being written", async () => {
    let writing = 0;
    let writingAtRecovery = -1;
    const { run, calls } = scripted({
      preview: () => to("begin"),
      begin: () => to("copy", { ranges: Array.from({ length: 256 }, (_, range) => range) }),
      copyRange: async (_, { range }) => {
        if (range === 0) throw attemptDead();
        writing++;
        await setImmediate();
        writing--;
      },
      recover: () => {
        writingAtRecovery = writing;
        return to("end");
      },
    });
    await run();
    expect(writingAtRecovery).toBe(0);
    expect(calls.length).toBeLessThan(16);
    expect(calls.at(-1)).toBe("recover");
  });

  it("sits out a short wait before it closes", async () => {
    const { workflow, calls } = scripted({ preview: () => to("dispose", { wait: 1 }) });
    await workflow.start("q", "r");
    await workflow.close();
    expect(calls).toEqual(["preview", "dispose"]);
  });

  it.each([
    ["a token", to("authorize"), "authorize"],
    ["a long wait", to("dispose", { wait: 600 }), "preview"],
  ])("abandons an execution in %s on close, and leaves no timer", async (_, cursor, last) => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const { workflow, calls } = scripted({ preview: () => cursor });
    await workflow.start("q", "r");
    await workflow.close();
    await setImmediate();
    expect(calls.at(-1)).toBe(last);
    expect(vi.getTimerCount()).toBe(0);
    expect(await workflow.isAlive("r")).toBe(false);
  });
});
