import { expect, test } from "@playwright/test";
import { measure } from "../src/shelf/geometry";

for (const layout of ["grid", "list"] as const) {
  test(`a ${layout} of 2,000,000 fits in an element, and scrolls to its last card`, () => {
    const [total, view] = [2_000_000, { width: 3600, height: 2000 }];
    const { scrollHeight, scale, visibleRange, corner, height } = measure(layout, total, view);
    expect(scrollHeight).toBeLessThan(17_000_000);

    const top = (scrollHeight - view.height) * scale;
    const { start, end } = visibleRange(top);
    expect(end).toBeGreaterThanOrEqual(total);
    expect(end - start).toBeLessThan(200);
    expect(corner(total - 1).y).toBeGreaterThan(top);
    expect(corner(total - 1).y + height).toBeLessThan(top + view.height);
  });
}
