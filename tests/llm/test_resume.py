"""Manual chat, replay, and runs that are killed."""

import json
import multiprocessing
import os
import random
import signal
import threading
import time

import pytest

from lab.llm.manual import AwaitingReply
from lab.llm.together import together
from lab.runs.run import RunError
from tests.llm.talk import ADD, client, new_run, talk_at_length, until_done
from tests.mock_provider import chat, tool_call


def test_manual_lists_every_prompt_and_goes_on_with_what_is_pasted():
    run = new_run()

    def attempt():
        with client(run, "manual") as opened:
            return together(lambda name: until_done(opened, name, tools=[ADD]), ["one", "two"])

    with pytest.raises(AwaitingReply) as first:
        attempt()
    one, two = first.value.pending
    assert run.status == "awaiting_reply" and str(two.reply) in run.summary["message"]
    assert all(text in one.prompt.read_text() for text in ("system", "```tool", "begin one"))
    one.reply.write_bytes(b"\xef\xbb\xbfdone\r\n")
    two.reply.write_bytes(b'```tool\r\nadd {"a": 2, "b": 2}')
    with pytest.raises(AwaitingReply) as second:
        attempt()
    [again] = second.value.pending
    assert (again.prompt.read_text(), again.opens) == ("Result of add:\nsum=4\n", False)
    again.reply.write_text("done")
    assert [each.outcome for each in attempt()] == ["passed", "passed"]
    assert run.summary["cost_usd"] is None


@pytest.mark.parametrize(("feedback", "changed"), [("again", 0), ("reworded", 1)])
def test_a_replay_is_free_and_says_when_a_prompt_has_changed(provider, feedback, changed):
    call = chat(None, "tool_calls", tool_calls=[tool_call("add", '{"a": 1, "b": 2}')])
    provider.script(call, "wrong", "done")
    with client() as first:
        until_done(first, tools=[ADD])
    with client(model=f"replay:{first.run.folder.name}") as second:
        rounds = until_done(second, tools=[ADD], feedback=feedback).result()["rounds"]
    summary = second.run.summary
    assert (rounds, len(provider.requests)) == (["tool_call", "not_passed", "passed"], 3)
    assert (summary["cost_usd"], summary["usage"]["changed_prompts"]) == (0, changed)
    assert ("replay" in second.run.overview()) == bool(changed)


def test_a_replay_ends_with_its_recording(provider):
    with client() as first:
        until_done(first, rounds=2)
    with (
        pytest.raises(RunError, match="Finish it first"),
        client(model=f"replay:{first.run.folder}") as early,
    ):
        until_done(early)
    first.run.finish()
    with client(model=f"replay:{first.run.folder}") as second:
        assert until_done(second).result()["rounds"] == ["not_passed"] * 2


def test_twenty_kills_lose_no_reply_and_ask_for_none_twice(provider):
    run, rng, asked, repeats = new_run(), random.Random(0), threading.Event(), []

    def answer(body):
        name, number = body["messages"][1]["content"][-1], len(body["messages"]) // 2
        repeats.extend(run.folder.glob(f"replies/{name}/{number:02}-*.json"))
        asked.set()
        time.sleep(0.02)
        return f"{name} {number} {rng.random()}"

    def start():
        worker = processes.Process(target=talk_at_length, args=(run.folder, dict(os.environ)))
        worker.start()
        return worker

    def recorded():
        return {path: json.loads(path.read_bytes()) for path in run.folder.glob("replies/*/*.json")}

    processes = multiprocessing.get_context("forkserver")  # which imports once for all of them
    processes.set_forkserver_preload(["lab.llm.client", "lab.llm.endpoint", "openai.resources"])
    provider.script(answer)
    kept = {}
    for _ in range(20):
        worker = start()
        asked.clear()
        assert asked.wait(120)
        time.sleep(rng.uniform(0, 0.06))
        worker.kill()
        worker.join()
        assert worker.exitcode == -signal.SIGKILL
        assert kept.items() <= recorded().items()
        kept = recorded()
    (last := start()).join(300)
    assert kept and last.exitcode == 0
    assert kept.items() <= recorded().items() and not repeats
    usage = run.summary["usage"]
    assert (usage["replies"], run.summary["cost_usd"]) == (160, pytest.approx(0.32))
    assert usage["replies"] + usage["unconfirmed_calls"] >= len(provider.requests)
