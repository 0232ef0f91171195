import { Alert, List } from "@mantine/core";
import type { ReactNode } from "react";
import { count, figure } from "../parts/format.ts";
import { Name } from "../parts/values.tsx";

/** The streams that an approval takes. There are `total` of them, of which `names` may lack some. */
export function StreamNames({ names, total }: { names: readonly string[]; total: number }): ReactNode {
  if (total === 0) return null;
  return (
    <Alert color="yellow" title={`This takes ${count(total, "stream")} with every decision`}>
      <List size="sm" mah={160} style={{ overflowY: "auto" }} tabIndex={0} aria-label="Streams">
        {names.map((name) => (
          <List.Item key={name}>
            <Name>{name}</Name>
          </List.Item>
        ))}
        {total > names.length && <List.Item>and {figure(total - names.length)} more</List.Item>}
      </List>
    </Alert>
  );
}
