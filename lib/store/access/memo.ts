/** What the tries of one call tell each other, where its caller may send it more than once. It holds no personal data. */
export interface Memo {
  /** The same for every try of the call, and for no other call. */
  readonly token: string;
  recall<Note>(): Promise<Note | undefined>;
  /** Tries can overlap. If another has left a note, that one stands, or else what `merge` makes of it. */
  remember<Note>(note: Note, merge?: (other: Note) => Note): Promise<void>;
}
