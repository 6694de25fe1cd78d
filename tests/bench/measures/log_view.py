"""The dashboard on a 200 MB log: its first screen, and its frames while it scrolls."""

from contextlib import closing
from statistics import median, quantiles

from ..harness import Bench, Comparison
from .diagnose import mixed, write_log

# Runs before the page does, and so counts from the start of the navigation.
FIRST_SCREEN = """
window.firstScreen = new Promise((done) => {
  const look = () => {
    if (document.querySelector(".log-text") && !document.querySelector(".log-pending")) {
      setTimeout(() => done(performance.now()));
    } else requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
});
"""
SCROLL = """
const view = document.querySelector(".log-view");
const frame = () => new Promise(requestAnimationFrame);
view.scrollTop = view.scrollHeight / 2;
const times = [];
for (let last = await frame(); times.length < 300; ) {
  view.scrollTop += 100;
  const now = await frame();
  times.push(now - last);
  last = now;
}
return times;
"""


def measure(bench: Bench) -> list[Comparison]:
    # No other measure needs Selenium.
    from e2e.harness import Farm
    from e2e.harness.browser import Browser
    from e2e.harness.played_worker import PlayedLog

    file = bench.scratch / "build.log"
    write_log(file, mixed)
    seconds: list[float] = []
    frames: list[float] = []
    with (
        closing(Farm(bench.scratch / "farm")) as farm,
        closing(Browser(bench.scratch / "browser")) as browser,
    ):
        PlayedLog(farm).write(file.read_bytes())
        browser.sign_in(farm)
        browser.driver.execute_cdp_cmd(
            "Page.addScriptToEvaluateOnNewDocument", {"source": FIRST_SCREEN}
        )
        for _ in range(bench.rounds):
            browser.driver.get("about:blank")
            farm.restart_coordinator()
            browser.open("/jobs/1/log?attempt=1")
            seconds.append(browser.script("return window.firstScreen") / 1000)
            frames += browser.script(SCROLL)
    scroll = "Scroll a 200 MB log"
    return [
        Comparison("First screen of a 200 MB log", "s", median(seconds), "budget", 1, target=1),
        Comparison(f"{scroll}: median frame", "ms", median(frames), "60 Hz", 16.7, target=1.05),
        Comparison(f"{scroll}: 95th percentile", "ms", quantiles(frames, n=20)[-1], "30 Hz", 33.4),
    ]
