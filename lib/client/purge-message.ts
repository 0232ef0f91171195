import { timingSafeEqual } from "node:crypto";
import { isPurgeEvent, type Purge, SIGNED_HEADERS } from "../features/outside/purge-event.ts";
import { DAY } from "../kernel/common/time.ts";
import { invalid } from "../kernel/errors/errors.ts";
import { webhookWith } from "./purge-secret.ts";

/** The longest that SQS keeps a message. */
const DEFAULT_MAX_AGE_DAYS = 14;

type Attributes<Value extends string> = Readonly<
  Record<string, { readonly [field in Value]?: string | undefined } | undefined>
>;

/** An SQS message as the SDK's `ReceiveMessage` gives it, or as a record of a Lambda event. */
export interface PurgeMessage {
  readonly Body?: string | undefined;
  readonly MessageAttributes?: Attributes<"StringValue"> | undefined;
  readonly body?: string | undefined;
  readonly messageAttributes?: Attributes<"stringValue"> | undefined;
}

export interface PurgeMessageOptions {
  /** From `addDestination`. */
  readonly secret: string;
  /** Default: 14. An older message is refused, since the person may have signed up again. */
  readonly maxAgeDays?: number;
}

function isSame(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/**
 * Gives the purge call in a queue's message, or throws `invalid_message`. A webhook library would refuse any message that
 * has waited for five minutes.
 */
export function verifyPurgeMessage(message: PurgeMessage, options: PurgeMessageOptions): Purge {
  const { secret, maxAgeDays = DEFAULT_MAX_AGE_DAYS } = options;
  const webhook = webhookWith(secret);
  const body = message.Body ?? message.body ?? "";
  const [id, seconds, signatures] = SIGNED_HEADERS.map(
    (name) => message.MessageAttributes?.[name]?.StringValue ?? message.messageAttributes?.[name]?.stringValue,
  );
  if (!id || !seconds || !signatures) {
    throw invalid("invalid_message", "The message lacks the attributes of a purge call.", {
      next: 'Receive it with MessageAttributeNames: ["All"].',
    });
  }
  const sent = new Date(Number(seconds) * 1000);
  const expected = webhook.sign(id, sent, body);
  if (!signatures.split(" ").some((signature) => isSame(signature, expected))) {
    throw invalid("invalid_message", "The message is not signed with this secret.");
  }
  if (!(Date.now() - sent.getTime() <= maxAgeDays * DAY)) {
    throw invalid("invalid_message", `The message was sent more than ${maxAgeDays} days ago.`);
  }
  const event: unknown = JSON.parse(body);
  if (isPurgeEvent(event)) return event.data;
  throw invalid("invalid_message", "The message is not a purge call of a format that this version knows.");
}
