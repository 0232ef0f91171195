/**
 * Drops the second click of a double click on any button. By then the first may have been answered, or have opened a
 * dialog that has another button in the same place.
 */
export function ignoreDoubleClicks(): void {
  const drop = (event: MouseEvent): void => {
    if (event.detail < 2 || !(event.target as Element).closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", drop, { capture: true });
}
