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
