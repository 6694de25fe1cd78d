import type { ComponentChild } from "preact";
import { slice, textOf, type Span } from "./ansi";

/** As the coordinator compares: only A to Z have another case. */
const lower = (text: string) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

export function holds(spans: Span[], sought: string): boolean {
  return lower(textOf(spans)).includes(lower(sought));
}

function paint({ text, colour, bold, faint, underline }: Span): ComponentChild {
  const classes = [
    colour !== null && `log-colour-${colour}`,
    bold && "log-bold",
    faint && "log-faint",
    underline && "log-underline",
  ].filter(Boolean);
  return classes.length > 0 ? <span class={classes.join(" ")}>{text}</span> : text;
}

/** The spans in their colours, with each occurrence of `sought` marked. */
export function LineText({ spans, sought }: { spans: Span[]; sought: string }) {
  if (!sought) return <>{spans.map(paint)}</>;
  const parts: ComponentChild[] = [];
  let at = 0;
  for (const between of lower(textOf(spans)).split(lower(sought))) {
    const match = at + between.length;
    parts.push(slice(spans, at, match).map(paint));
    at = match + sought.length;
    const marked = slice(spans, match, at);
    if (marked.length > 0) parts.push(<mark>{marked.map(paint)}</mark>);
  }
  return <>{parts}</>;
}
