"""Each kind of write, cut short by the system: with an error, as on a full disk, or a kill."""

import errno
import os
import signal

import pytest

import lab
from lab.errors import WriteError
from lab.files import read_json, read_lines
from lab.llm.ledger import Charge, Ledger
from lab.runs.run import Run
from lab.studies.inputs import keep_robot, kept_robot
from lab.workspace import STARTER, init_workspace
from tests.llm.talk import say
from tests.support import CASES

resource = pytest.importorskip("resource")


@pytest.fixture(params=["error", "kill"])
def cut_short(request):
    """Runs a function in a child process, in which no file may grow past `size` bytes."""
    killed = request.param == "kill"

    def run(work, size=100):
        if not (child := os.fork()):
            try:
                signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
                work()
            except WriteError as error:
                os._exit(0 if "cannot be written: File too large" in str(error) else 1)
            finally:
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status == (-signal.SIGXFSZ if killed else 0)

    return run


def test_a_summary_stays_whole_and_the_run_can_go_on(cut_short):
    run = Run.create("test", {})
    before = run.summary
    cut_short(lambda: Run(run.folder).finish())
    assert run.summary == before and run.finish().status == "done"


def test_a_torn_trace_line_costs_only_itself(cut_short):
    run = Run.create("test", {})
    run.record("one")
    cut_short(lambda: run.record("two"))
    run.record("three")
    assert [entry["event"] for entry in run.trace] == ["one", "three"]


def test_no_call_goes_out_unless_its_cost_is_reserved(cut_short, workspace):
    ledger = Ledger(workspace / "ledger.jsonl", Charge(1.0))

    def call():
        with ledger.reserve(Charge(0.4)):
            (workspace / "sent").touch()

    cut_short(call, 40)
    assert not (workspace / "sent").exists()
    call()
    assert [entry["usd"] for entry in read_lines(ledger.path)] == [0.4]


def test_no_call_goes_out_unless_its_reply_has_room(cut_short, provider):
    cut_short(say, 10_000)
    assert not provider.requests


def test_a_reply_is_written_into_the_room_that_was_taken_for_it(provider):
    run, taken = Run.create("test", {}), []
    provider.script(
        lambda _: taken.extend(f.stat() for f in run.folder.glob("replies/*/*")) or "hi"
    )
    say(run=run)
    [room], [reply] = taken, run.folder.glob("replies/*/*")
    assert room.st_ino == reply.stat().st_ino and room.st_size > reply.stat().st_size
    assert "hi" in read_json(reply)["body"]


def test_half_a_copy_of_an_input_is_not_taken_for_it(cut_short):
    run, file = Run.create("test", {}), str(CASES / "rpy_order.urdf")
    cut_short(lambda: keep_robot(run, file))
    with pytest.raises(lab.LabError, match="holds no robot"):
        kept_robot(run)


def test_a_workspace_gets_whole_notebooks_on_the_next_try(cut_short, workspace):
    cut_short(lambda: init_workspace(workspace))
    init_workspace(workspace)
    for source in STARTER.glob("notebooks/*.ipynb"):
        assert (workspace / "notebooks" / source.name).read_bytes() == source.read_bytes()


def test_an_export_keeps_the_file_that_it_was_to_replace(cut_short, workspace):
    lab.export("ur5", "urdf", "arm.urdf")
    before = (workspace / "arm.urdf").read_bytes()
    cut_short(lambda: lab.export("ur3e", "urdf", "arm.urdf", overwrite=True))
    assert (workspace / "arm.urdf").read_bytes() == before


def test_a_read_only_workspace_is_named_and_no_damaged_run_is_left(monkeypatch):
    def refuse(_):  # permissions would not stop root
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr(os, "fsync", refuse)
    with pytest.raises(lab.LabError, match=r"summary\.json cannot be written: Read-only"):
        lab.design_robot("a dog")
    assert lab.load_runs().empty
