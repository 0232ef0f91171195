import { Logger } from "@aws-lambda-powertools/logger";
import { Metrics, MetricUnit } from "@aws-lambda-powertools/metrics";
import { Tracer } from "@aws-lambda-powertools/tracer";
import { EventBridgeClient, PutEventsCommand, type PutEventsRequestEntry } from "@aws-sdk/client-eventbridge";
import type { Context as Invocation } from "aws-lambda";
import { codeOf } from "../../kernel/errors/errors.ts";
import type { Log } from "../../kernel/ports/context.ts";
import { clientConfig } from "./clients.ts";
import { COUNTED_EVENTS, EVENT_SOURCE, METRIC_NAMESPACE } from "./observability-names.ts";

const EVENTS_PER_CALL = 10;

/** Logs, metrics, traces and lifecycle events. It sees only what `log` is given: no input, result or message. */
export class Observability {
  readonly #logger = new Logger();
  readonly #metrics = new Metrics({ namespace: METRIC_NAMESPACE });
  // Captured calls would put URLs and error messages into traces.
  readonly #tracer = new Tracer({ captureHTTPsRequests: false });
  readonly #eventBridge = new EventBridgeClient(clientConfig("EVENTBRIDGE"));
  readonly #unsent: PutEventsRequestEntry[] = [];
  readonly #bus: string;

  constructor(bus: string) {
    this.#bus = bus;
  }

  readonly log: Log = (event, fields) => {
    this.#logger.info(event, { fields });
    if (COUNTED_EVENTS.some((counted) => counted === event)) {
      this.#metrics.singleMetric().addMetric(event, MetricUnit.Count, 1);
    }
    if (event.startsWith("request_")) {
      const Detail = JSON.stringify({ version: 1, ...fields });
      this.#unsent.push({ EventBusName: this.#bus, Source: EVENT_SOURCE, DetailType: event, Detail });
    }
  };

  /** Traces one invocation, and sends its events before Lambda freezes the process. */
  async observe<T>(name: string, invocation: Invocation, work: () => Promise<T>): Promise<T> {
    this.#logger.addContext(invocation);
    const segment = this.#tracer.isTracingEnabled() ? this.#tracer.getSegment()?.addNewSubsegment(name) : undefined;
    try {
      return await work();
    } catch (error) {
      segment?.addAnnotation("code", codeOf(error));
      segment?.addFaultFlag();
      throw error;
    } finally {
      await this.#sendEvents();
      segment?.close();
    }
  }

  /** Events are notices about work that is already done, so a failure to send them does not fail the work. */
  async #sendEvents(): Promise<void> {
    while (this.#unsent.length > 0) {
      const Entries = this.#unsent.splice(0, EVENTS_PER_CALL);
      const lost = await this.#eventBridge.send(new PutEventsCommand({ Entries })).then(
        (reply) => reply.FailedEntryCount,
        () => Entries.length,
      );
      if (lost) this.#logger.warn("events_lost", { fields: { count: lost } });
    }
  }
}
