import { useElementSize } from "@mantine/hooks";
import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect } from "react";

import { useKeptPlace } from "./useKeptPlace";

const GAP = 14;
const NARROWEST_TILE = 190;
const TILE_ASPECT = 4 / 3;
const CAPTION_HEIGHT = 46;
/** About where the grid begins on the page. Rows beyond the screen are drawn too, which absorbs the error. */
const PAGE_OFFSET = 200;
const ROWS_BEYOND_SCREEN = 3;
const FETCH_AHEAD_ROWS = 8;

interface Props<Item> {
  /** Names what is listed, so that a return to it finds its place. */
  listing: string;
  items: Item[];
  /** Absent once everything is loaded. */
  loadMore?: () => void;
  /** Each tile's link carries `data-tile={index}`, which the arrow keys move between. */
  children: (item: Item, index: number) => ReactNode;
}

/** Keeps only the rows near the screen in the page, however many there are. */
export function VirtualGrid<Item>({ listing, items, loadMore, children }: Props<Item>) {
  const { ref, width } = useElementSize();
  const columns = Math.max(2, Math.floor((width + GAP) / (NARROWEST_TILE + GAP)));
  const rowHeight = Math.round((width - GAP * (columns - 1)) / columns / TILE_ASPECT) + CAPTION_HEIGHT + GAP;
  const rowCount = width === 0 ? 0 : Math.ceil(items.length / columns);
  const virtualizer = useWindowVirtualizer({
    count: rowCount,
    estimateSize: () => rowHeight,
    overscan: ROWS_BEYOND_SCREEN,
    scrollMargin: PAGE_OFFSET,
  });
  useEffect(() => virtualizer.measure(), [virtualizer, rowHeight]);
  useKeptPlace(listing, { itemHeight: width && rowHeight / columns, loaded: items.length, loadMore });

  const rows = virtualizer.getVirtualItems();
  const nearEnd = rows.length > 0 && rows.at(-1)!.index >= rowCount - FETCH_AHEAD_ROWS;
  useEffect(() => {
    if (nearEnd) loadMore?.();
  }, [nearEnd, loadMore]);

  function moveFocus(event: KeyboardEvent<HTMLElement>) {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    const from = (event.target as HTMLElement).dataset.tile;
    if (step === undefined || from === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.currentTarget.querySelector<HTMLElement>(`[data-tile="${Number(from) + step}"]`)?.focus();
  }

  return (
    <div ref={ref} onKeyDown={moveFocus} style={{ position: "relative", height: rowCount * rowHeight }}>
      {rows.map(({ index: row }) => (
        <div
          key={row}
          style={{
            position: "absolute",
            inset: `${row * rowHeight}px 0 auto`,
            display: "grid",
            gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))`,
            gap: GAP,
          }}
        >
          {items
            .slice(row * columns, (row + 1) * columns)
            .map((item, column) => children(item, row * columns + column))}
        </div>
      ))}
    </div>
  );
}
