import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useRedraw } from "./redraw";
import type { Rows } from "./rows";
import { rowHeight, Scroller } from "./scroller";

const restMs = 200;

/** Where the view goes once the rows are drawn. */
type Destination = { line: number } | "start" | "end";

/** The scrolling part of the log. While following it stays at the end, until scrolled up. */
export function useViewport(rows: Rows, followAtFirst: boolean) {
  const redraw = useRedraw();
  const [scroller] = useState(() => new Scroller());
  const element = useRef<HTMLDivElement>(null);
  const state = useRef({ following: followAtFirst, rest: 0 }).current;
  const destination = useRef<Destination | null>(null);
  scroller.rowCount = rows.count;

  useLayoutEffect(() => {
    scroller.element = element.current;
    if (rows.count === 0) return;
    const { top, shift } = scroller;
    const to = destination.current;
    destination.current = null;
    if (to === "start") scroller.moveTo(0);
    else if (to === "end" || top > scroller.end) scroller.moveTo(scroller.end);
    else if (state.following && top < scroller.end) scroller.moveTo(scroller.end);
    if (to && typeof to === "object") scroller.reveal(rows.rowOf(to.line));
    if (scroller.top !== top || scroller.shift !== shift) redraw();
  });

  useEffect(() => {
    const observer = new ResizeObserver(redraw);
    if (element.current) observer.observe(element.current);
    return () => {
      observer.disconnect();
      clearTimeout(state.rest);
    };
  }, []);

  return {
    element,
    scroller,
    following: state.following,
    onScroll: () => {
      const step = scroller.track();
      if (step === 0) return;
      const distance = scroller.end - scroller.top;
      state.following = distance < (step > 0 ? rowHeight : 1);
      redraw();
      // Moving the thumb to its true place would cut short a scroll in progress.
      clearTimeout(state.rest);
      state.rest = window.setTimeout(() => {
        scroller.moveTo(scroller.top);
        redraw();
      }, restMs);
    },
    stopFollowing: () => {
      state.following = false;
      redraw();
    },
    go: (to: Destination) => {
      destination.current = to;
      state.following = to === "end";
      redraw();
    },
  };
}

export type Viewport = ReturnType<typeof useViewport>;
