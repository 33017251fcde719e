"""`design_robot` against a real OpenAI-compatible server, with a model too small to pass."""

import json
import subprocess

import pytest

from lab.runs.run import Run
from tests.support import REPO, free_port, lab_command, need, wait_for_page

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOOLS = REPO / ".venv-server/bin"
COUNT_TOKENS = """
import json, sys
import jinja2
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
def stored(name):
    return hf_hub_download(sys.argv[1], name, local_files_only=True)
template = jinja2.Template(json.load(open(stored("tokenizer_config.json")))["chat_template"])
tokenizer, messages = Tokenizer.from_file(stored("tokenizer.json")), json.load(sys.stdin)
prompt = template.render(messages=messages[:-1], add_generation_prompt=True)
print(json.dumps([len(tokenizer.encode(text)) for text in (prompt, messages[-1]["content"])]))
"""


@pytest.fixture
def server(workspace):
    need((TOOLS / "transformers").exists(), "no model server: `make model-server` installs one")
    port = free_port()
    command = [TOOLS / "transformers", "serve", MODEL, "--host", "127.0.0.1", "--port", str(port)]
    with (workspace / "server.log").open("w") as log:
        process = subprocess.Popen(
            [*command, "--device", "cpu", "--dtype", "float32"], stdout=log, stderr=log
        )
    try:
        wait_for_page(f"http://127.0.0.1:{port}/health", process, 300)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def test_useless_replies_end_in_a_finished_run_with_true_token_counts(server, workspace):
    provider = {"url": server, "self_hosted": True, "structured": True}
    entry = {"provider": "here", "api_name": MODEL, "max_output_tokens": 20}
    (workspace / "params").mkdir()
    catalog = {"providers": {"here": provider}, "models": {"tiny": entry}}
    (workspace / "params/models.yaml").write_text(json.dumps(catalog))

    short = "-p", "rounds", 2, "-p", "examples", 0
    done = lab_command("run", "design_robot", "-p", "model", "tiny", *short, "--json")
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["status"]) == (0, "done"), done.stderr
    assert (summary["metrics"]["outcome"], summary["cost_usd"]) == ("not_passed", 0)

    trace = Run.open(summary["run_dir"]).trace
    events = [entry for entry in trace if entry["event"] in ("request", "reply", "verdict")]
    assert [entry["event"] for entry in events] == ["request", "reply", "verdict"] * 2
    said = [
        events[0]["system"],
        events[0]["prompt"],
        events[1]["text"],
        events[3]["prompt"],
        events[4]["text"],
    ]
    roles = ["system", "user", "assistant", "user", "assistant"]
    messages = [{"role": role, "content": text} for role, text in zip(roles, said, strict=True)]
    command = [TOOLS / "python", "-c", COUNT_TOKENS, MODEL]
    given, made = json.loads(
        subprocess.check_output(command, input=json.dumps(messages), text=True)
    )
    assert events[4]["input_tokens"] == given
    assert events[4]["output_tokens"] in (made, made + 1)  # the end-of-turn token has no text
    assert summary["usage"]["input_tokens"] == events[1]["input_tokens"] + given
