import { Code, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { ErrorEntries } from "../../lib/kernel/errors/catalog/entry.ts";
import { ERRORS_BY_AREA } from "../../lib/kernel/errors/catalog/index.ts";
import type { ForgetgateError } from "../../lib/kernel/errors/errors.ts";

const CATALOG: ErrorEntries = Object.assign({}, ...Object.values(ERRORS_BY_AREA));

/** The catalog is in Markdown. Its links lead into the manual, which the console does not serve. */
function fromMarkdown(text: string): ReactNode {
  const pieces = text.replace(/\[([^\]]*)\]\([^)]*\)/g, "$1").split("`");
  return pieces.map((piece, at) => (at % 2 === 0 ? piece : <Code key={String(at)}>{piece}</Code>));
}

/** The next step that the server gave for this very error, or else the usual one for its code. */
export function Remedy({ error: { next, code } }: { error: ForgetgateError }): ReactNode {
  const usual = CATALOG[code]?.remedy;
  if (!next && !usual) return null;
  return (
    <Text className="name" mt={4}>
      <b>What to do:</b> {next ?? fromMarkdown(usual as string)}
    </Text>
  );
}
