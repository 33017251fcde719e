"""The view and the studio in a real browser. Every decision is a test's, and says so."""

import io
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec

import numpy as np
import psutil
import pytest
from PIL import Image

import lab
from lab.files import write_json
from lab.runs.review import decisions
from lab.runs.run import Run
from lab.validation.findings import Finding
from tests.support import cart, free_port, need, wait_for_page

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
QUIET += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# The address bar's pop-ups are pages of their own. This list replaces Playwright's.
QUIET += ["--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PaintHolding,MediaRouter"]
QUIET += ["--js-flags=--no-turbofan --no-maglev"]  # no page lives long enough to repay them
SOFTWARE_GL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
# Only the view needs GL. Emulating it for the rest of the page costs more than the view does.
SOFTWARE_GL += ["--disable-gpu-compositing", "--disable-gpu-rasterization"]
SOFTWARE_GL += ["--webgl-antialiasing-mode=none"]
# Parts of JupyterLab that are slow to load, and that neither the view nor the studio touches.
UNUSED = ["jupyterlab-plotly", "@voila-dashboards/jupyterlab-preview"]
UNUSED += ["@jupyterlab/apputils-extension:splash"]
UNUSED += [
    f"@jupyterlab/{name}-extension"
    for name in (
        *("cell-toolbar", "completer", "console", "csvviewer", "debugger", "documentsearch"),
        *("extensionmanager", "fileeditor", "help", "inspector", "lsp", "mainmenu", "metadataform"),
        *("celltags", "running", "settingeditor", "statusbar", "terminal", "toc", "tooltip"),
    )
]
WHO = "automated test"
RED, GREEN, BLUE = range(3)
DROP = """(zone, bytes) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(bytes)], "sketch.png"));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""

# What a reload leaves when the widgets happen to come back before their cell is on the page.
DEAF_TABS = """const listen = EventTarget.prototype.addEventListener;
EventTarget.prototype.addEventListener = function (...given) {
  if (!this?.classList?.contains("widget-tab-bar")) listen.apply(this, given);
};"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    need(chromium, "Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=chromium, args=QUIET + SOFTWARE_GL)
        context = started.new_context(viewport={"width": 1000, "height": 900})
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        context.set_default_timeout(180_000)
        yield context  # one for all, so that JupyterLab's scripts are fetched once


@pytest.fixture
def page(browser):
    """It fails a test in which the page asks any other machine for anything."""
    browser.clear_cookies()
    asked = []

    def note(request):
        asked.append(request)

    browser.on("request", note)
    yield (opened := browser.new_page())
    opened.close()
    browser.remove_listener("request", note)
    sent = [each.url for each in asked if each.failure != "csp"]  # the browser refused those
    assert not [url for url in sent if url.startswith("http") and "//127.0.0.1:" not in url]


@contextmanager
def lab_open(folder, *options):
    """Its address with the token that it printed, and its process."""
    port, home, log = free_port(), str(folder / ".jupyter"), folder / "log.txt"
    command = [sys.executable, "-m", "lab", "open", f"--port={port}", "--no-browser", *options]
    env = os.environ | {"JUPYTER_CONFIG_DIR": home, "JUPYTER_DATA_DIR": home}
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=folder, env=env, stderr=output)
    try:
        wait_for_page(f"http://127.0.0.1:{port}/login", server, 120)
        token = re.search(r"token=\w{32,}", log.read_text())[0]
        yield f"http://127.0.0.1:{port}", token, psutil.Process(server.pid)
    finally:
        server.terminate()
        server.wait(60)


@pytest.fixture(scope="module")
def jupyterlab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jupyterlab") / "wörk {space}"
    folder.mkdir()
    options = ["--ip=127.0.0.1", "--allow-root", "--expose-app-in-browser", "--LabApp.news_url="]
    options += ["--LabApp.extension_manager=readonly"]
    options += ["--ServerApp.jpserver_extensions=jupyter_lsp=False"]
    page_config = {"disabledExtensions": dict.fromkeys(UNUSED, True), "buildCheck": False}
    write_json(folder / ".jupyter/labconfig/page_config.json", page_config)
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with lab_open(folder, *options) as served:
        yield folder, *served


@pytest.fixture
def notebook(jupyterlab, page):
    """Opens one and runs it all. It gives the workspace, the server and the kernel."""
    folder, address, token, server = jupyterlab

    def start(name):
        shutil.rmtree(folder / "artifacts", ignore_errors=True)
        others = set(server.children())
        page.goto(f"{address}/lab/workspaces/{name}/tree/notebooks/{name}.ipynb?{token}")
        run_all(page)
        [kernel] = set(server.children()) - others
        return folder, server, kernel

    return start


def run_all(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
    )
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")


def reload_until(page, shown):
    """As the manual says: ipywidgets loses a widget that comes back just as its 2 s wait ends."""
    lost = page.get_by_text("Error displaying widget: model not found")
    for _ in range(10):
        page.reload()
        shown.or_(lost).wait_for()
        if not lost.count():
            return
    pytest.fail("The widget was lost in ten reloads.")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def download(page, kind):
    with page.expect_download() as saved:
        press(page, kind)
    return saved.value.path().read_bytes()


def seen(page, hue=BLUE):
    """Where the view shows that colour."""
    pixels = np.array(Image.open(io.BytesIO(download(page, "PNG"))).convert("RGB"), int)
    return pixels[..., hue] > pixels.sum(axis=2) / 3 + 25


def listening(process):
    return {each.laddr for each in process.net_connections() if each.status == "LISTEN"}


def test_run_all_draws_the_robot_with_no_server_of_its_own(page, notebook):
    page.set_viewport_size({"width": 1200, "height": 4200})
    workspace, _, kernel = notebook("01_design_robot")
    page.get_by_role("cell", name="done", exact=True).wait_for()
    assert 0.02 < seen(page).mean() < 0.4
    assert len(list(workspace.glob("artifacts/*/designs/design_01/final.urdf"))) == 1
    assert not kernel.children() and {each.ip for each in listening(kernel)} == {"127.0.0.1"}


def test_a_prompt_becomes_a_robot_that_is_refined_driven_and_approved(page, notebook):
    workspace, server, kernel = notebook("08_studio")
    studio, jupyters_own = page.locator(".lab-studio"), listening(kernel) | listening(server)

    def tab(name):
        studio.get_by_role("tab", name=name).click()

    studio.get_by_placeholder("Describe a robot").fill("A 4-legged dog <hr>")
    press(studio, "Design")
    tab("Review (1)")
    [run] = map(Run, workspace.glob("artifacts/2*"))
    assert run.status == "awaiting_review" and (run.folder / "notebook.ipynb").exists()
    assert studio.get_by_text("dog <hr>").count() == 2 and not studio.locator("hr").count()
    studio.get_by_label("Reviewer").fill(WHO)
    studio.get_by_placeholder("What should change").fill("shorter legs")
    press(studio, "Refine")
    studio.get_by_text("Changes since then").wait_for()

    press(studio, "Joints")
    slider = studio.get_by_role("slider", name="thigh").first
    slider.wait_for()
    before = download(page, "PNG")
    assert 0.02 < seen(page).mean() < 0.4
    slider.fill("1")
    download(page, "HTML")  # which Python answers after the slider
    assert (moved := download(page, "PNG")) != before

    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    page.add_init_script(DEAF_TABS)
    reload_until(page, slider)
    assert slider.input_value() == "1" and download(page, "PNG") == moved
    press(studio, "Physics")
    studio.get_by_text(re.compile(r"^(?!0\.0)[\d.]+ s$")).wait_for()

    press(studio, "Approve")
    studio.get_by_text(f"{WHO} chose to approve").wait_for()
    tab("Design")
    studio.get_by_role("heading", name="Passed").wait_for()
    made = {decision.choice: decision.who for decision in decisions(run.design())}
    assert (run.status, made) == ("done", {"refine": WHO, "approve": WHO})

    press(studio, "Stress test")
    while not (workers := kernel.children()):
        page.wait_for_timeout(100)
    assert set().union(*map(listening, [server, kernel, *workers])) == jupyters_own
    assert {each.ip for each in jupyters_own} == {"127.0.0.1"}
    page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    assert not psutil.wait_procs([kernel, *workers], timeout=30)[1]
    run_all(page)
    tab("History")
    studio.get_by_text(f"passed · reviewed by {WHO}").wait_for()


def test_the_app_needs_its_token_and_carries_a_dropped_picture_to_manual_chat(page, workspace):
    need(find_spec("voila"), "Voilà is not installed")
    Image.new("RGB", (64, 64)).save(png := io.BytesIO(), "PNG")
    with lab_open(workspace, "--app") as (address, token, server):
        page.goto(address)
        assert "/login" in page.url and not server.children()
        assert {each.ip for each in listening(server)} == {"127.0.0.1"}
        page.goto(f"{address}/?{token}")
        page.get_by_text("Drop a picture here").evaluate(DROP, list(png.getvalue()))
        page.get_by_text("sketch.png").wait_for()
        assert "import lab" not in page.inner_text("body")
        page.get_by_label("Model").first.select_option("manual")
        press(page, "Design")
        page.get_by_role("tab", name="Manual chat (1)").click()
        press(page, "Copy the prompt")
        page.get_by_text("Copied").wait_for()
        [prompt] = workspace.glob("artifacts/*/manual/*picture*.prompt.md")
        assert page.evaluate("navigator.clipboard.readText()") == prompt.read_text()
        kernels = server.children()
    assert not psutil.wait_procs(kernels, timeout=30)[1]


def test_a_saved_page_plays_marks_findings_and_shows_layers_with_no_kernel(page):
    name = "</script><hr>"
    robot = lab.compile_spec(cart())
    [trial] = lab.simulate(robot, "slope", "mujoco", seconds=0.4)
    fault = Finding("error", "", f"link {robot.links[1].name!r}", name, "")
    page.set_viewport_size({"width": 600, "height": 540})
    page.goto(lab.View(trial, [fault]).save("view.html").resolve().as_uri())
    page.get_by_text("0.40 s").wait_for()
    assert page.get_by_text(name).count() == 1 and not page.locator("hr").count()
    page.get_by_label("Time").fill("5")
    assert page.get_by_text("0.10 s").count() == 1 and seen(page, RED).any()
    press(page, "Findings")
    assert not seen(page, RED).any() and not seen(page, GREEN).any()
    press(page, "Collisions")
    assert seen(page, GREEN).mean() > 0.02
