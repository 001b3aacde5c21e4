export type Layout = "grid" | "list";

const GRID = { minCardWidth: 158, maxColumns: 12, gap: 16, caption: 66 };
/** Below this width, smaller cards and gutters keep two to a row. */
const PHONE = { width: 480, minCardWidth: 130 };
const LIST_ROW = 44;
const GUTTER = 24;
const TOP = 8;
/** Leaves the last row clear of the selection bar. */
const BOTTOM = 80;
/** Browsers cap an element's height; Firefox's cap is the lowest, near 17,900,000 px. */
const MAX_SCROLL_HEIGHT = 8_000_000;

/** Lays out a shelf's cards. Above `MAX_SCROLL_HEIGHT`, the scroll offset is scaled. */
export function measure(layout: Layout, total: number, view: { width: number; height: number }) {
  const isGrid = layout === "grid";
  const gap = isGrid ? GRID.gap : 0;
  const isPhone = view.width < PHONE.width;
  const { minCardWidth } = isPhone ? PHONE : GRID;
  const side = isGrid && !isPhone ? GUTTER : GUTTER / 2;
  const availableWidth = Math.max(view.width - 2 * side, minCardWidth) + gap;
  const fitting = Math.floor(availableWidth / (minCardWidth + gap));
  const columns = isGrid ? Math.min(fitting, GRID.maxColumns) : 1;
  const stepX = Math.floor(availableWidth / columns);
  const width = stepX - gap;
  const height = isGrid ? width + GRID.caption : LIST_ROW;
  const stepY = height + gap;

  const fullHeight = TOP + Math.ceil(total / columns) * stepY + BOTTOM;
  const scrollHeight = Math.min(fullHeight, MAX_SCROLL_HEIGHT);
  const rowAt = (y: number) => Math.max(0, Math.floor((y - TOP + gap / 2) / stepY));

  return {
    columns,
    width,
    height,
    scrollHeight,
    /** How far the shelf moves for each pixel that its element scrolls. */
    scale:
      fullHeight > MAX_SCROLL_HEIGHT
        ? (fullHeight - view.height) / (MAX_SCROLL_HEIGHT - view.height)
        : 1,
    pageSize: Math.max(1, Math.floor(view.height / stepY)) * columns,

    corner: (index: number) => ({
      x: side + (index % columns) * stepX,
      y: TOP + Math.floor(index / columns) * stepY,
    }),

    /** Returns the indexes visible from `top`, plus a row either side. `end` is exclusive. */
    visibleRange: (top: number) => ({
      start: Math.max(0, rowAt(top) - 1) * columns,
      end: (rowAt(top + view.height) + 2) * columns,
    }),

    /** The card nearest to a point, and whether the point is past its middle. */
    nearest(x: number, y: number) {
      const across = Math.min(Math.max((x - side + gap / 2) / stepX, 0), columns - 0.01);
      const index = rowAt(y) * columns + Math.floor(across);
      if (index >= total) return { index: total - 1, after: true };
      return { index, after: (isGrid ? across : (y - TOP) / stepY) % 1 > 0.5 };
    },
  };
}
