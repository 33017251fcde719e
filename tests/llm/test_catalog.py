import json

import pytest

import lab
from lab.llm.catalog import find_model, model_names
from tests.llm.talk import say
from tests.mock_provider import KEY, MockProvider, Raw

HOSTED = ["openai", "openrouter", "gemini", "anthropic", "deepseek"]


@pytest.mark.parametrize("name", [*HOSTED, "ollama", "llama.cpp", "vllm"])
def test_each_provider_works_with_no_file_and_gets_only_its_own_key(name, provider, monkeypatch):
    (provider.workspace / "params/models.yaml").unlink()
    for each in HOSTED:
        monkeypatch.setenv(f"{each.upper()}_API_KEY", f"secret-{each}-key")
    monkeypatch.setenv("OPENAI_ORG_ID", "secret-openai-org")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gate: secret-openai-gate")
    monkeypatch.setenv(f"{name.upper().replace('.', '')}_BASE_URL", provider.url)
    assert say(model=f"{name}/maker/model:tag").text == "hello"
    assert provider.last["model"] == "maker/model:tag"
    sent = json.dumps(provider.requests[0].headers)
    assert [each for each in HOSTED if f"secret-{each}-" in sent] == [name] * (name in HOSTED)


def test_a_redirect_is_not_followed(provider, workspace, monkeypatch):
    with MockProvider(workspace, monkeypatch) as elsewhere:
        provider.configure()
        provider.script(Raw(307, "", {"Location": f"{elsewhere.url}/chat/completions"}))
        with pytest.raises(lab.LabError, match="answered 307"):
            say()
    assert not elsewhere.requests


def test_llm_ik_folders_load_as_they_are(provider, workspace):
    files = {
        "Models/Big 3.7.txt": "\ufeffTrue\r\nHub\r\n$0.000003\r\n$0.000015\r\nFalse\r\nmaker/big",
        "Providers/Hub.txt": f"{provider.url}\r\nTrue",
        "Keys/Hub.txt": f"{KEY}\n",
    }
    for name, text in files.items():
        (workspace / name).parent.mkdir()
        (workspace / name).write_bytes(text.encode())
    model = find_model("Big 3.7")
    assert (model.entry.reasoning, model.entry.tools, model.provider.tools) == (True, False, True)
    assert say(model="Big 3.7").usage.cost_usd == pytest.approx(0.003 + 0.0015)
    assert provider.last["model"] == "maker/big"
    assert provider.requests[0].headers["authorization"] == f"Bearer {KEY}"

    for name in files:  # as Windows and macOS leave them
        (file := workspace / name).rename(file.with_suffix(".TXT"))
        file.with_name(f"._{file.name}").write_bytes(b"\0\5\26\7")
    assert find_model("Big 3.7").key() == KEY and model_names() == ["mock", "Big 3.7"]
    (workspace / "Keys/Hub.TXT").write_text(f"{KEY}\nanother-key\n")
    with pytest.raises(lab.LabError, match="one line"):
        find_model("Big 3.7").key()


def test_the_shipped_models_load_and_ask_for_their_key():
    model = find_model("gpt-4o")
    assert model.paid and model.prices[2] == pytest.approx(1e-5)
    with pytest.raises(lab.LabError, match="set OPENROUTER_API_KEY"):
        model.key()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gpt4o", "Did you mean 'gpt-4o'"),
        ("opneai/x", "Did you mean 'openai'"),
        ("builtn", "'builtin'"),
    ],
)
def test_unknown_names(name, message):
    with pytest.raises(lab.LabError, match=message):
        find_model(name)


@pytest.mark.parametrize(
    "at", [{"key_env": KEY}, {"key": KEY}, {"url": f"http://me:{KEY}@127.0.0.1/v1"}]
)
def test_a_key_typed_into_the_file_is_refused_and_not_repeated(provider, at):
    provider.configure(at=at)
    with pytest.raises(lab.LabError, match=r"providers\.local") as raised:
        find_model("mock")
    assert KEY not in str(raised.value)
