/** Runs in the page. Lists the text that a box hides part of, or that must be scrolled to sideways. */
export function findCutOff(): string[] {
  const { clientWidth, scrollWidth } = document.documentElement;
  const found = scrollWidth > clientWidth ? [`the page is ${scrollWidth} px wide`] : [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode()) {
    const { parentElement: parent, textContent } = texts.currentNode;
    // A graph is panned, and a button's label slides away while it is busy.
    if (!textContent.trim() || parent.closest(".react-flow, .skip-link, [data-loading], textarea")) continue;
    range.selectNodeContents(texts.currentNode);
    const text = range.getBoundingClientRect();
    if (text.width === 0 || !parent.checkVisibility({ visibilityProperty: true })) continue;
    let isCut = text.right > clientWidth + 1;
    let scrollsDown = false;
    for (let box = parent; box !== document.body; box = box.parentElement) {
      const { overflowX, overflowY, position } = getComputedStyle(box);
      const edges = box.getBoundingClientRect();
      if (overflowX !== "visible") {
        // A box this small holds text for screen readers only.
        if (edges.width <= 1 || edges.height <= 1) {
          isCut = false;
          break;
        }
        scrollsDown ||= overflowY !== "hidden";
        isCut ||= text.right > edges.right + 1 || text.left < edges.left - 1;
        isCut ||= !scrollsDown && text.bottom > edges.bottom + 6;
      }
      if (position === "fixed") break;
    }
    if (isCut) found.push(`“${textContent.slice(0, 60)}”`);
  }
  return found.slice(0, 5);
}
