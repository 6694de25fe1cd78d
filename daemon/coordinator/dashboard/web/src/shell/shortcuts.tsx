import { useEffect, useRef } from "preact/hooks";
import { Card } from "../components";
import { href, navigate } from "../router";
import { routes } from "../routes";

function isTyping({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const inField = target instanceof Element && target.matches("input, select, textarea");
  return inField || ctrlKey || metaKey || altKey;
}

/** Moves the focus to the first link of the next or the previous row of the page's tables. */
function focusRow(step: 1 | -1): void {
  const rows = [...document.querySelectorAll("main tbody tr")].filter((r) => r.querySelector("a"));
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.max(current + step, 0)]?.querySelector("a")?.focus();
}

/** Listens for the shortcuts, and lists them on `?`. */
export function Shortcuts() {
  const help = useRef<HTMLDialogElement>(null);

  useEffect(() => {
    let previous = "";
    function onKey(event: KeyboardEvent) {
      if (isTyping(event)) return;
      const route = previous === "g" && routes.find(({ tab }) => tab?.key === event.key);
      previous = event.key;
      if (route) navigate(href(route.path));
      else if (event.key === "?") help.current?.showModal();
      else if (event.key === "j") focusRow(1);
      else if (event.key === "k") focusRow(-1);
      else if (event.key === "c") navigate("#/jobs/new");
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  const shortcuts = [
    ...routes.flatMap(({ tab }) => (tab ? [[`g ${tab.key}`, tab.title]] : [])),
    ["c", "New job"],
    ["j", "Next row"],
    ["k", "Previous row"],
  ];
  return (
    <dialog ref={help} onClick={() => help.current?.close()}>
      <Card title="Keyboard shortcuts" aside={<kbd>Esc</kbd>}>
        <dl class="facts">
          {shortcuts.map(([keys, meaning]) => (
            <>
              <dt>
                <kbd>{keys}</kbd>
              </dt>
              <dd>{meaning}</dd>
            </>
          ))}
        </dl>
      </Card>
    </dialog>
  );
}
