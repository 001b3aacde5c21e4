/**
 * Drops the second click of a double click on a button. It would repeat the action, reverse it, or
 * land on the button that took the first one's place. One that steps has `data-repeats`.
 */
export function ignoreDoubleClicks() {
  function onClick(event: MouseEvent) {
    const button = (event.target as Element).closest("button");
    if (event.detail < 2 || !button || button.closest("[data-repeats]")) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("click", onClick, { capture: true });
}
