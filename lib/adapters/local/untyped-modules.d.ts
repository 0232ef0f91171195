declare module "dynalite/db/index.js" {
  export interface Store {
    readonly db: {
      open(): Promise<void>;
      close(): Promise<void>;
      values(range: unknown): AsyncIterable<unknown>;
      createValueStream(range: unknown): NodeJS.ReadableStream;
    };
    readonly tableDb: { put(name: string, description: object, done: (error?: Error) => void): void };
    getTable(name: string, done: (error: Error | null, table: unknown) => void): void;
  }
  const database: { create(options: { path: string }): Store };
  export default database;
}

declare module "dynalite/validations/index.js" {
  const validations: {
    checkTypes(input: unknown, types: unknown): unknown;
    checkValidations(input: unknown, types: unknown, custom: unknown, store: unknown): void;
  };
  export default validations;
}

declare module "dynalite/validations/*" {
  const rules: { readonly types: unknown; readonly custom: unknown };
  export default rules;
}

declare module "dynalite/actions/*" {
  export default function action(
    store: unknown,
    input: unknown,
    done: (error: Error | null, output: unknown) => void,
  ): void;
}

// Pinned: the 1.6.0 binary crashes Node 20.
declare module "fs-native-extensions" {
  export function tryLock(fd: number): boolean;
}

declare module "saxen" {
  export class Parser {
    on(event: "openTag", hook: (name: string, attributes: () => Record<string, string> | false) => void): this;
    on(event: "closeTag" | "text" | "cdata", hook: (nameOrText: string) => void): this;
    on(event: "error" | "warn", hook: (error: Error) => void): this;
    write(xml: string): this;
    end(): Error | null;
  }
}
