import { useLayoutEffect, useRef } from "react";

interface Grid {
  /** The pixels of scrolling that pass one item. Zero until the grid is measured. */
  itemHeight: number;
  loaded: number;
  /** Absent once everything is loaded. */
  loadMore?: () => void;
}

/**
 * Scrolls to where this tab last left the listing, loading what that takes. The place is counted in items, so it
 * holds when the window has another width.
 */
export function useKeptPlace(listing: string, { itemHeight, loaded, loadMore }: Grid): void {
  const arrived = useRef(false);
  // A layout effect ends before the next page's height can move the window.
  useLayoutEffect(() => {
    if (itemHeight === 0) return;
    const key = `gallery-place ${listing}`;
    if (!arrived.current) {
      const place = Number(sessionStorage.getItem(key));
      const lastInSight = place + window.innerHeight / itemHeight;
      if (lastInSight > loaded && loadMore) return loadMore();
      window.scrollTo(0, place * itemHeight);
      arrived.current = true;
    }
    const keep = () => sessionStorage.setItem(key, String(window.scrollY / itemHeight));
    window.addEventListener("scroll", keep);
    return () => window.removeEventListener("scroll", keep);
  }, [listing, itemHeight, loaded, loadMore]);
}
