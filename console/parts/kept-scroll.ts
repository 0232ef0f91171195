import { useLayoutEffect } from "react";
import { useHistoryEntry } from "../api/kept.ts";

const READER_MOVES = ["wheel", "touchstart", "pointerdown", "keydown"];

/**
 * Brings back how far `box` was scrolled at this entry of the history. At a new entry that is the top. The content is
 * fetched afresh, so the place is sought each time it grows, until it is reached or the reader takes over.
 */
export function useKeptScroll(name: string, box: HTMLElement | null): void {
  const kept = useHistoryEntry();
  useLayoutEffect(() => {
    if (!box) return;
    const isPage = box === document.documentElement;
    const key = `scroll of ${name}`;
    const wanted = (kept.get(key) as number | undefined) ?? 0;
    const entry = history.state?.key;
    const listening = new AbortController();
    const { signal } = listening;
    let isSeeking = true;
    const seek = (): void => {
      // Stopping far short would draw rows that were never measured, and so move the place.
      if (!isSeeking || box.scrollHeight < wanted) return;
      box.scrollTop = wanted;
      isSeeking = Math.abs(box.scrollTop - wanted) > 1;
    };
    const giveUp = (): void => {
      isSeeking = false;
    };
    const growth = new ResizeObserver(seek);
    growth.observe(isPage ? document.body : (box.firstElementChild ?? box));
    seek();
    for (const move of READER_MOVES) addEventListener(move, giveUp, { signal, passive: true });
    (isPage ? document : box).addEventListener("scroll", () => isSeeking || kept.set(key, box.scrollTop), { signal });
    return () => {
      growth.disconnect();
      listening.abort();
      // A table that goes while its page stays, as for a new search, comes back with other rows.
      if (history.state?.key === entry) kept.delete(key);
    };
  }, [kept, name, box]);
}
