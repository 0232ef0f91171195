export interface QueueMessage {
  readonly body: string;
  readonly attributes: Readonly<Record<string, string>>;
  /** A queue that keeps order keeps it among the messages of one group. */
  readonly group: string;
}

/** The queues that a deployment has opened to its stores. Callers know them by name, and never give an address. */
export interface Queues {
  namesFor(store: string): string[];
  /** Gives nothing once the queue has the message, or else the code of the failure, which is safe to store. */
  send(name: string, message: QueueMessage): Promise<string | undefined>;
}
