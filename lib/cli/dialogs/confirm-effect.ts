import type { Explanation } from "../../client/methods/requests.ts";
import { explanationLines } from "../output/explanation-lines.ts";
import type { Terminal } from "../output/terminal.ts";

export function confirmEffect(terminal: Terminal, explanation: Explanation): Promise<boolean> {
  terminal.note(...explanationLines(explanation), "");
  return terminal.confirm("This cannot be undone. Go ahead?");
}
