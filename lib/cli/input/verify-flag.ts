import { Option } from "commander";

export interface VerifyFlag {
  readonly verify?: "all" | undefined;
}

export function verifyOption(): Option {
  return new Option("--verify <all>", "read every survivor back, in a store above 64 MiB too").choices(["all"]);
}
