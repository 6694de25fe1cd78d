import { useLayoutEffect } from "preact/hooks";
import { Row } from "./line-row";
import type { Reading } from "./reading";
import { rowHeight } from "./scroller";
import type { LogSource } from "./source";

const extraRowsDrawn = 15;
const extraRowsFetched = 200;

interface Props {
  source: LogSource;
  reading: Reading;
  sought: string;
}

/** The scrolling element, which holds only the rows in and near its view. */
export function RowList({ source, reading, sought }: Props) {
  const { rows, selected, opened, actions } = reading;
  const { element, scroller, onScroll } = reading.viewport;
  const drawn = scroller.rowsInView(extraRowsDrawn);
  useLayoutEffect(() => {
    const near = [...drawn, ...scroller.rowsInView(extraRowsFetched)];
    source.want(near.map((row) => rows.lineAt(row)).concat(opened ?? []));
  });

  const digits = String(source.outline?.line_count).length;
  const extent = { height: scroller.elementHeight, "--log-digits": String(digits) };
  return (
    <div class="log-view" ref={element} tabIndex={0} onScroll={onScroll}>
      <div class="log-extent" style={extent}>
        <div class="log-rows" style={{ top: (drawn[0] ?? 0) * rowHeight - scroller.shift }}>
          {drawn.map((row) => {
            const number = rows.lineAt(row);
            return (
              <Row
                key={number}
                number={number}
                line={source.line(number)}
                heads={rows.sections.find((section) => section.line === number)}
                selected={number === selected}
                sought={sought}
                actions={actions}
              />
            );
          })}
        </div>
      </div>
    </div>
  );
}
