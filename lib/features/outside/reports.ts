import pMap from "p-map";
import { sum } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { Records } from "./records.ts";
import type { Position } from "./removals.ts";

/** One series of calls to a destination: the usual one, or a replay's. */
export interface Series {
  readonly store: string;
  /** The destination's id. */
  readonly destination: string;
  /** The id of the request that replays them. */
  readonly replay?: string | undefined;
}

/** What is known of one call, beyond that it was taken. */
interface Report {
  readonly at: number;
  /** What the destination says that it removed. */
  readonly count?: number | undefined;
  /** Who acknowledged it later. */
  readonly by?: string | undefined;
  /** The people on it whose identifiers the destination asks for, and did not get. */
  readonly unnamed?: number | undefined;
}

export interface ReportTotals {
  readonly count?: number | undefined;
  readonly unnamed?: number | undefined;
}

/** A figure that nobody gave stays absent, and is not zero. */
export function sumOfReports(reports: readonly ReportTotals[]): ReportTotals {
  const total = (field: keyof ReportTotals): number | undefined =>
    reports.some((report) => report[field] !== undefined) ? sum(reports, (report) => report[field] ?? 0) : undefined;
  return { count: total("count"), unnamed: total("unnamed") };
}

/** "sent" is written by the sender, and "done" when a deferred destination acknowledges. */
type Stage = "sent" | "done";

/** The reports of one removal's calls, in the witness. The first for a page stands. */
export class Reports {
  readonly #records: Records<Report>;

  constructor(ctx: Context, { store, destination, replay = "-" }: Series, { generation, lastPurge = 0 }: Position) {
    this.#records = new Records(ctx, store, `reports/${destination}/${replay}/${generation}-${lastPurge}`);
  }

  add(stage: Stage, page: number, report: Report): Promise<Report> {
    return this.#records.add(`${stage}-${page}`, report);
  }

  async pagesAt(stage: Stage): Promise<Set<number>> {
    const ids = (await this.#records.ids()).filter((id) => id.startsWith(`${stage}-`));
    return new Set(ids.map((id) => Number(id.slice(stage.length + 1))));
  }

  async areAcknowledged(pages: number): Promise<boolean> {
    return pages === 0 || (await this.pagesAt("done")).size >= pages;
  }

  async totals(): Promise<ReportTotals> {
    return sumOfReports(await this.#all());
  }

  /** When the last of them came, and their total count. Nothing if none was kept. */
  async summary(): Promise<Pick<Report, "at" | "count"> | undefined> {
    const reports = await this.#all();
    if (reports.length === 0) return undefined;
    return { at: reports.reduce((last, { at }) => Math.max(last, at), 0), count: sumOfReports(reports).count };
  }

  async #all(): Promise<Report[]> {
    return pMap(await this.#records.ids(), (id) => this.#records.get(id), { concurrency: 16 });
  }
}
