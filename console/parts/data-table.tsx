import { Button, Center, Table } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useState } from "react";
import { useKept } from "../api/kept.ts";
import type { Pages } from "../api/queries.ts";
import { useKeptScroll } from "./kept-scroll.ts";
import { Empty, Loaded } from "./states.tsx";

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => ReactNode;
  /** What it gets if there is room. Its cells wrap, and are never cut off. */
  readonly width?: number | string;
  readonly right?: boolean;
}

interface TableProps<Row> {
  readonly label: string;
  /** A column that the role may not see is `false`. */
  readonly columns: readonly (Column<Row> | false)[];
  readonly empty: string;
  readonly height?: number;
}

const ROW_HEIGHT = 44;
const LEAST_WIDTH = 110;

/** Draws only the rows in view, so its cost does not depend on how many there are. On a phone each is a card. */
export function DataTable<Row>(props: TableProps<Row> & { rows: readonly Row[] }): ReactNode {
  const { label, rows, empty, height = 620 } = props;
  const columns = props.columns.filter((column) => column !== false);
  const [viewport, setViewport] = useState<HTMLElement | null>(null);
  // Rows differ in height, so a scroll position means the same after Back only if their heights are known.
  const [heights] = useKept(`heights of ${label}`, new Map<number, number>());
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => viewport,
    estimateSize: (index) => heights.get(index) ?? ROW_HEIGHT,
    measureElement(row, _entry, instance) {
      // A row in a hidden tab has no height.
      const measured = (row as HTMLElement).offsetHeight || ROW_HEIGHT;
      heights.set(instance.indexFromElement(row), measured);
      return measured;
    },
    overscan: 12,
  });
  useKeptScroll(label, viewport);
  const drawn = virtual.getVirtualItems();
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    <section
      ref={setViewport}
      className="scrolls"
      style={{ maxHeight: height }}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus
      tabIndex={0}
      aria-label={`${label} table`}
    >
      <Table stickyHeader className="data-table" aria-label={label} aria-rowcount={rows.length + 1}>
        <Table.Thead>
          <Table.Tr aria-rowindex={1}>
            {columns.map(({ title, width, right }) => (
              <Table.Th
                key={title}
                scope="col"
                w={width}
                miw={typeof width === "number" ? Math.min(width, LEAST_WIDTH) : LEAST_WIDTH}
                ta={right ? "right" : "left"}
              >
                {title}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          <tr style={{ height: drawn[0]?.start ?? 0 }} />
          {drawn.map(({ index }) => (
            <Table.Tr key={index} ref={virtual.measureElement} data-index={index} aria-rowindex={index + 2}>
              {columns.map(({ title, cell, right }) => (
                <Table.Td key={title} data-title={title} data-right={right || undefined}>
                  {cell(rows[index] as Row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
          <tr style={{ height: virtual.getTotalSize() - (drawn.at(-1)?.end ?? 0) }} />
        </Table.Tbody>
      </Table>
    </section>
  );
}

export function PagedTable<Row>({ pages, ...table }: TableProps<Row> & { pages: Pages<Row> }): ReactNode {
  return (
    <Loaded query={pages}>
      {(rows) => (
        <>
          <DataTable {...table} rows={rows} />
          {pages.hasNextPage && (
            <Center p="xs">
              <Button variant="subtle" loading={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
                Show more
              </Button>
            </Center>
          )}
        </>
      )}
    </Loaded>
  );
}
