import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { fold } from "./line-row";
import { holds } from "./line-text";
import { type Reading, useReading } from "./reading";
import { useRedraw } from "./redraw";
import { RowList } from "./row-list";
import { type Search, SearchBox, useSearch } from "./search";
import { LogSource, type Outline } from "./source";
import { Toolbar } from "./toolbar";
import { WholeLine } from "./whole-line";
import "./log.css";

interface Props {
  jobId: number;
  /** By default the current one. */
  attempt?: number | null;
  /** The line to show and highlight. */
  line?: number | null;
  /** Whether the job is unfinished. */
  live: boolean;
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

/** Shows the current match, in full if its row folds the text away. */
function useShownMatch({ matches }: Search, source: LogSource, reading: Reading): void {
  const match = matches.lines[matches.current];
  const line = match ? source.line(match) : undefined;
  useLayoutEffect(() => {
    if (match) reading.show(match);
  }, [match, matches.moves]);
  useEffect(() => {
    if (match && line && !holds(fold(line).spans, matches.text)) reading.actions.open(match);
  }, [match, matches.moves, line !== undefined]);
}

function Lines({ jobId, line, source, outline }: Props & { source: LogSource; outline: Outline }) {
  const reading = useReading(jobId, outline, !line);
  const { viewport, opened } = reading;
  const input = useRef<HTMLInputElement>(null);
  const search = useSearch(source);
  const sought = search.matches.text;
  useShownMatch(search, source, reading);
  useLayoutEffect(() => {
    if (!line || line < 1) return;
    reading.show(line);
    viewport.element.current?.focus({ preventScroll: true });
  }, [line]);

  const onKeyDown = (event: KeyboardEvent) => {
    const isTyping = event.target === input.current;
    if (event.altKey || (isTyping && event.key !== "Escape")) return;
    const key = event.ctrlKey || event.metaKey ? `Control+${event.key}` : event.key;
    if (key === "/" || key === "Control+f") input.current?.select();
    else if (key === "n" || key === "N") search.step(key === "n" ? 1 : -1);
    else if (key === "Home" || key === "End") viewport.go(key === "Home" ? "start" : "end");
    else if (key === "Escape") reading.close();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  const openedLine = opened ? source.line(opened) : undefined;
  return (
    <section class="log" aria-label="Log" onKeyDown={onKeyDown}>
      <Toolbar source={source} outline={outline} viewport={viewport}>
        <SearchBox search={search} input={input} />
      </Toolbar>
      {source.error && (
        <p class="log-error" role="alert">
          {source.error.message}
        </p>
      )}
      <RowList source={source} reading={reading} sought={sought} />
      {opened && openedLine && (
        <WholeLine number={opened} line={openedLine} sought={sought} onClose={reading.close} />
      )}
    </section>
  );
}
