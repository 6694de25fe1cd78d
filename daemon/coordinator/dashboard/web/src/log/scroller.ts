export const rowHeight = 20;

/** Well under every browser's limit for an element, and exact in single precision. */
const tallest = 8_000_000;
/** So far from either end, the scroll bar and the log move one to one. */
const margin = 200_000;
/** A longer move comes from the scroll bar's thumb. */
const longestStep = 4000;

/** Maps a position from one range to another, one to one near both ends. */
function rescale(position: number, from: number, to: number): number {
  if (from === to || position <= margin) return position;
  if (position >= from - margin) return to - (from - position);
  return Math.round(margin + ((position - margin) * (to - 2 * margin)) / (from - 2 * margin));
}

/**
 * Scrolls rows that may be taller than an element can be. The wheel, keys and touch move them one
 * to one, and the thumb moves them in proportion.
 */
export class Scroller {
  element: HTMLElement | null = null;
  rowCount = 0;
  /** The position in the rows that is at the top of the view. */
  top = 0;
  private scrollTop = 0;

  get elementHeight(): number {
    return Math.min(this.rowCount * rowHeight, tallest);
  }

  get viewHeight(): number {
    return this.element?.clientHeight ?? 0;
  }

  get end(): number {
    return Math.max(0, this.rowCount * rowHeight - this.viewHeight);
  }

  /** How far the rows are ahead of the element. */
  get shift(): number {
    return this.top - this.scrollTop;
  }

  private get elementEnd(): number {
    return Math.max(0, this.elementHeight - this.viewHeight);
  }

  /** Takes in a scroll of the element, and gives its distance. */
  track(): number {
    const scrollTop = this.element?.scrollTop ?? 0;
    const step = scrollTop - this.scrollTop;
    this.scrollTop = scrollTop;
    this.top =
      Math.abs(step) > longestStep
        ? rescale(scrollTop, this.elementEnd, this.end)
        : Math.max(0, Math.min(this.top + step, this.end));
    return step;
  }

  moveTo(top: number): void {
    if (!this.element) return;
    this.top = Math.max(0, Math.min(top, this.end));
    const scrollTop = rescale(this.top, this.end, this.elementEnd);
    if (Math.abs(scrollTop - this.element.scrollTop) >= 1) this.element.scrollTop = scrollTop;
    this.scrollTop = this.element.scrollTop;
  }

  /** Centres the row, unless it is in view. */
  reveal(row: number): void {
    const above = row * rowHeight - this.top;
    if (above >= 0 && above + rowHeight <= this.viewHeight) return;
    this.moveTo((row - Math.floor(this.viewHeight / rowHeight / 2)) * rowHeight);
  }

  /** The rows in view, with `extra` more on either side. */
  rowsInView(extra: number): number[] {
    const first = Math.max(0, Math.floor(this.top / rowHeight) - extra);
    const end = Math.ceil((this.top + this.viewHeight) / rowHeight) + extra;
    const length = Math.max(0, Math.min(end, this.rowCount) - first);
    return Array.from({ length }, (_, index) => first + index);
  }
}
