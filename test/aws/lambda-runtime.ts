import { createSocket } from "node:dgram";
import { once } from "node:events";
import { join } from "node:path";
import { MessageChannel, Worker } from "node:worker_threads";

/** Runs each function's bundle in a thread of its own, with the handler and variables that were deployed. */
export class LambdaRuntime {
  /** All that the functions printed, which on AWS is their log. */
  output = "";
  /** All that they sent to the X-Ray daemon. */
  segments = "";
  #workers = new Map();
  #daemon = createSocket("udp4").on("message", (segment) => {
    this.segments += segment;
  });

  async listen() {
    await once(this.#daemon.bind(0, "127.0.0.1"), "listening");
  }

  start(bundles, functionName, handler, env) {
    const [name] = handler.split(".");
    const worker = new Worker(new URL("lambda-worker.mjs", import.meta.url), {
      workerData: { name, file: join(bundles, `${name}.mjs`) },
      env: {
        ...env,
        // The access key tells whose call reaches the endpoint.
        AWS_ACCESS_KEY_ID: name,
        AWS_LAMBDA_INITIALIZATION_TYPE: "on-demand",
        AWS_EXECUTION_ENV: "AWS_Lambda_nodejs24.x",
        LAMBDA_TASK_ROOT: bundles,
        AWS_XRAY_DAEMON_ADDRESS: `127.0.0.1:${this.#daemon.address().port}`,
        _X_AMZN_TRACE_ID: `Root=1-00000001-${"1".repeat(24)};Parent=${"2".repeat(16)};Sampled=1`,
      },
      execArgv: [],
      stdout: true,
      stderr: true,
    });
    for (const stream of [worker.stdout, worker.stderr]) {
      stream.on("data", (text) => {
        this.output += text;
      });
    }
    this.#workers.set(name, worker).set(functionName, worker);
  }

  /** Takes the short name, the deployed name or the ARN. Gives `{result}` or `{error}`. */
  async invoke(name, event, qualifier) {
    const { port1, port2: replyTo } = new MessageChannel();
    this.#workers.get(name.split(":").at(-1)).postMessage({ event, qualifier, replyTo }, [replyTo]);
    const [reply] = await once(port1, "message");
    port1.close();
    return reply;
  }

  async stop() {
    await Promise.all([...this.#workers.values()].map((worker) => worker.terminate()));
    this.#daemon.close();
  }
}
