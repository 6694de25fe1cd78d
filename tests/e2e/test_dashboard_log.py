"""The dashboard's log view, in a browser."""

import pytest
from harness import cmake_project
from harness.played_worker import PlayedLog

pytestmark = pytest.mark.extended

TOP_LINE = """
const {left, top} = document.querySelector(".log-view").getBoundingClientRect();
return Number(document.elementFromPoint(left + 9, top + 9).closest(".log-row")?.dataset.line);
"""
IN_VIEW = """
const view = document.querySelector(".log-view").getBoundingClientRect();
const row = arguments[0].getBoundingClientRect();
return row.top >= view.top && row.bottom <= view.bottom + 1;
"""
SCROLL_BY = "document.querySelector('.log-view').scrollTop += arguments[0]"


def open_log(farm, browser, content, query=""):
    PlayedLog(farm).write(content)
    browser.sign_in(farm)
    browser.open(f"/jobs/1/log?attempt=1{query}")


def see(browser, selector, text):
    """Waits until the row is scrolled into view, and not merely drawn."""

    def in_view():
        return any(browser.script(IN_VIEW, row) for row in browser.find_all(selector, text))

    browser.wait(in_view, f"{text!r} is in view")


def test_a_live_log_is_followed_until_the_user_scrolls_up(farm, repository, gate, browser):
    scripts = {"a.bin": 'seq 300; touch "$1"', "b.bin": f'{gate.wait}; seq 301 900; touch "$1"'}
    repository.commit(cmake_project(scripts, in_order=True))
    farm.start({"main": repository.track()}, workers=0)
    browser.sign_in(farm)
    browser.open(f"/jobs/{farm.submit()}/log")
    browser.find(".log", "when a worker takes the job")
    farm.add_worker()
    see(browser, ".log-row:nth-last-child(-n+3) .log-text", "300")

    browser.script(SCROLL_BY, -1000)
    browser.find(".log [aria-pressed=false]", "Follow")
    top = browser.script(TOP_LINE)
    gate.open()
    browser.find(".log button", "End")
    assert browser.script(TOP_LINE) == top

    browser.click("End", ".log button")
    see(browser, ".log-step", "collect")


def test_colours_are_shown_and_everything_else_stays_text(farm, browser):
    lines = b"\x1b[1;31merror\x1b[0m: <img src=x>\n10%\r100%\r\ncc " + b"-Dx " * 99 + b"-o last\n"
    open_log(farm, browser, b"==> checkout\nfetched\n==> build\n" + lines)

    browser.find(".log-colour-1.log-bold", "error")
    assert browser.find("[data-line='4']").text == "error: <img src=x>"
    assert browser.find("[data-line='5']").text == "100%"

    assert not browser.find_all(".log", "fetched")
    browser.click("checkout", ".log-heading")
    browser.find("[data-line='2']", "fetched")

    assert not browser.find_all(".log", "-o last")
    browser.click(selector=".log-more")
    browser.find(".log-whole", "-o last")

    browser.click(selector="[data-line='4'] a")
    browser.find("[data-line='4'][aria-current=true]")
    assert browser.driver.current_url.endswith("#/jobs/1/log?line=4&attempt=1")
    assert browser.find(".log a[download]").get_attribute("href").endswith("download?attempt=1")


def test_any_of_a_million_lines_is_reached_by_link_key_or_search(farm, browser):
    lines = [b"."] * 1_000_000
    lines[0], lines[1], lines[2] = b"==> checkout", b"a needle, folded", b"==> build"
    lines[654_320], lines[899_999], lines[-1] = b"linked", b"another NEEDLE", b"the last"
    open_log(farm, browser, b"\n".join(lines), "&line=654321")
    current = ".log-row[aria-current=true]"
    see(browser, current, "linked")

    top = browser.script(TOP_LINE)
    browser.script(SCROLL_BY, 200)
    browser.wait(lambda: browser.script(TOP_LINE) == top + 10, "200 pixels move ten lines")

    browser.find(".log-view").send_keys(browser.keys.END)
    see(browser, "[data-line='1000000']", "the last")

    browser.find(".log-view").send_keys("/")
    browser.driver.switch_to.active_element.send_keys("needle")
    see(browser, current, "a needle, folded")
    browser.find(".log output", "1 of 2")
    browser.driver.switch_to.active_element.send_keys(browser.keys.ENTER)
    see(browser, f"{current} mark", "NEEDLE")
    browser.click(selector="[aria-label='Previous match']")
    see(browser, current, "a needle, folded")
