import type { ReactNode } from "react";
import { clockInWords, dateOf, dayInWords, utcInWords, zoneInWords } from "./dates.ts";

/** A moment in the reader's time zone, which it names. */
export function When({ at }: { at: number | string }): ReactNode {
  const moment = new Date(at);
  return (
    <time dateTime={moment.toISOString()} title={moment.toISOString()}>
      <span>{dayInWords(moment)},</span> <span>{clockInWords(moment)}</span>
    </time>
  );
}

/** The reader's own date at a moment. For a moment at which something ends or falls due, use `Deadline`. */
export function Day({ at }: { at: number | string }): ReactNode {
  const moment = new Date(at);
  return (
    <time dateTime={dateOf(at)} title={moment.toISOString()}>
      <span>{dayInWords(moment)}</span> <span>{zoneInWords(moment)}</span>
    </time>
  );
}

/** The exact moment at which something ends. It is given in UTC too, for passing on to someone in another zone. */
export function Deadline({ at }: { at: number | string }): ReactNode {
  const moment = new Date(at);
  return (
    <>
      <When at={at} />
      {moment.getTimezoneOffset() !== 0 && ` (${utcInWords(moment)})`}
    </>
  );
}

/** Stored text. It is isolated, so that a direction mark in it cannot reorder the words around it. */
export function Name({ children }: { children: string }): ReactNode {
  return <bdi className="name">{children}</bdi>;
}

export function Digest({ children, whole }: { children: string; whole?: boolean }): ReactNode {
  return (
    <span className="code" title={children}>
      {whole ? children : children.slice(0, 12)}
    </span>
  );
}
