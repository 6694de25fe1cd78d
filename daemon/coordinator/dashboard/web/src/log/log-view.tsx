import { useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";
import { href } from "../router";
import { holds } from "./line-text";
import { fold, Row, type RowActions } from "./line-row";
import { foldedAtFirst, Rows } from "./rows";
import { rowHeight } from "./scroller";
import { SearchBox, useSearch } from "./search";
import { LogSource, type Outline } from "./source";
import { Toolbar } from "./toolbar";
import { useViewport } from "./viewport";
import { WholeLine } from "./whole-line";
import "./log.css";

const extraRowsDrawn = 15;
const extraRowsFetched = 200;

interface Props {
  jobId: number;
  /** By default the current one. */
  attempt?: number | null;
  /** The line to show and highlight. */
  line?: number | null;
  /** Whether the job is unfinished. */
  live: boolean;
}

function useRedraw(): () => void {
  const [, count] = useReducer<number, null>((redraws) => redraws + 1, 0);
  return () => count(null);
}

/** An attempt's log, of any length. It opens at `line`, or else at its end. */
export function LogView(props: Props) {
  const { jobId, attempt = null } = props;
  const redraw = useRedraw();
  const source = useMemo(() => new LogSource(jobId, attempt, redraw), [jobId, attempt]);
  useLayoutEffect(() => {
    void source.follow();
    return () => source.close();
  }, [source]);

  const { outline, error } = source;
  if (outline && outline.line_count > 0) {
    return <Lines key={[jobId, outline.attempt].join()} {...{ ...props, source, outline }} />;
  }
  const empty = props.live ? "The log starts when a worker takes the job." : "This job has no log.";
  return (
    <section class="log log-empty" aria-label="Log">
      <p role="status">{error?.message ?? (outline ? empty : "Loading the log…")}</p>
    </section>
  );
}

function Lines({ jobId, line, source, outline }: Props & { source: LogSource; outline: Outline }) {
  const redraw = useRedraw();
  const [folded, setFolded] = useState(() => foldedAtFirst(outline.steps));
  const [selected, setSelected] = useState<number | null>(null);
  const [opened, setOpened] = useState<number | null>(null);
  const rows = useMemo(() => new Rows(outline.steps, outline.line_count, folded), [outline, folded]);
  const viewport = useViewport(rows, !line, redraw);
  const { element, scroller, onScroll, stopFollowing, go } = viewport;
  const input = useRef<HTMLInputElement>(null);
  const search = useSearch(source);
  const sought = search.matches.text;
  const match = search.matches.lines[search.matches.current];

  const show = (wanted: number | null | undefined) => {
    if (!wanted || wanted < 1) return;
    const number = Math.min(wanted, outline.line_count);
    const heading = rows.sectionOf(number)?.line;
    setFolded((old) => new Set([...old].filter((each) => each !== heading)));
    setSelected(number);
    setOpened(null);
    go({ line: number });
  };
  useLayoutEffect(() => {
    show(line);
  }, [line]);
  useLayoutEffect(() => {
    show(match);
  }, [match]);

  const matchedLine = match === undefined ? undefined : source.line(match);
  useEffect(() => {
    if (match && matchedLine && !holds(fold(matchedLine).spans, sought)) actions.unfold(match);
  }, [match, matchedLine !== undefined]);

  const actions = useMemo<RowActions>(() => {
    const linkTo = (number: number) =>
      href(`/jobs/${jobId}/log`, { line: number, attempt: outline.attempt });
    return {
      linkTo,
      select(number) {
        history.replaceState(history.state, "", linkTo(number));
        setSelected(number);
        stopFollowing();
      },
      unfold(number) {
        setOpened(number);
        setSelected(number);
        go({ line: number });
      },
      toggle({ line: heading, folded: wasFolded }) {
        stopFollowing();
        setFolded((old) => {
          const others = [...old].filter((each) => each !== heading);
          return new Set(wasFolded ? others : [...others, heading]);
        });
      },
    };
  }, []);

  const drawn = scroller.rowsInView(extraRowsDrawn);
  useLayoutEffect(() => {
    const near = [...drawn, ...scroller.rowsInView(extraRowsFetched)];
    const lines = near.map((row) => rows.lineAt(row));
    source.want(opened === null ? lines : [...lines, opened]);
  });

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") element.current?.focus();
    if (event.target === input.current || event.altKey) return;
    const key = event.ctrlKey || event.metaKey ? `Control+${event.key}` : event.key;
    if (key === "/" || key === "Control+f") input.current?.select();
    else if (key === "n" || key === "N") search.step(key === "n" ? 1 : -1);
    else if (key === "Home" || key === "End") go(key === "Home" ? "start" : "end");
    else if (key === "Escape") setOpened(null);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  const openedLine = opened === null ? undefined : source.line(opened);
  const offset = (drawn[0] ?? 0) * rowHeight - scroller.shift;
  const digits = String(outline.line_count).length;
  return (
    <section class="log" aria-label="Log" onKeyDown={onKeyDown}>
      <Toolbar {...{ source, outline, viewport }}>
        <SearchBox search={search} input={input} />
      </Toolbar>
      {source.error && (
        <p class="log-error" role="alert">
          {source.error.message}
        </p>
      )}
      <div class="log-view" ref={element} tabIndex={0} role="group" aria-label="Lines" onScroll={onScroll}>
        <div class="log-extent" style={{ height: scroller.elementHeight, "--log-digits": String(digits) }}>
          <div class="log-rows" style={{ top: offset }}>
            {drawn.map((row) => {
              const number = rows.lineAt(row);
              return (
                <Row
                  key={number}
                  line={source.line(number)}
                  heads={rows.sections.find((section) => section.line === number)}
                  selected={number === selected}
                  {...{ number, sought, actions }}
                />
              );
            })}
          </div>
        </div>
      </div>
      {opened !== null && openedLine && (
        <WholeLine
          number={opened}
          line={openedLine}
          sought={sought}
          onClose={() => {
            setOpened(null);
            element.current?.focus();
          }}
        />
      )}
    </section>
  );
}
