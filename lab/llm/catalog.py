"""Which models there are, where they are served, and what they cost."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from lab.errors import ParameterError, suggest
from lab.files import read_text
from lab.runs.typed_text import Settings, read_yaml, validate
from lab.workspace import own_or_installed, workspace

Api = Literal["chat", "responses"]


def _checked_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.query:
        raise ValueError("it must be an http(s) address, with no password or query in it")
    return url.rstrip("/")


def _checked_variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):  # and never repeat it: it may be the key
        raise ValueError("it must be the name of an environment variable, not the key itself")
    return name


def _amount(value: Any) -> Any:
    return value.strip().removeprefix("$") if isinstance(value, str) else value


Price = Annotated[float, BeforeValidator(_amount), Field(ge=0)]


class Provider(Settings):
    url: Annotated[str, AfterValidator(_checked_url)]
    key_env: Annotated[str, AfterValidator(_checked_variable)] | None = None
    tools: bool = False
    structured: bool = False
    seed: bool = False
    self_hosted: bool = False
    cuts_prompts: bool = False
    token_limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"


class ModelEntry(Settings):
    provider: str
    api_name: str | None = None
    api: Api | None = None
    reasoning: bool | None = None
    reasoning_effort: str | None = None
    vision: bool | None = None
    tools: bool = True
    structured: bool | None = None
    temperature: float | None = None
    max_output_tokens: Annotated[int, Field(gt=0)] | None = None
    input_per_million: Price | None = None
    cached_input_per_million: Price | None = None
    output_per_million: Price | None = None


class Catalog(Settings):
    providers: dict[str, Provider] | None = None
    models: dict[str, ModelEntry] | None = None


@dataclass(frozen=True)
class Model:
    """A model at its provider."""

    name: str
    entry: ModelEntry
    provider: Provider
    key_file: Path | None = field(default=None, repr=False)

    @property
    def api_name(self) -> str:
        return self.entry.api_name or self.name

    @property
    def local(self) -> bool:
        return urlsplit(self.provider.url).hostname in ("127.0.0.1", "localhost", "::1")

    @property
    def prices(self) -> tuple[float, float, float] | None:
        """Dollars for an input, a cached input and an output token; None if not known."""
        entry = self.entry
        if entry.input_per_million is None or entry.output_per_million is None:
            return (0.0, 0.0, 0.0) if self.provider.self_hosted and self.local else None
        cached = entry.cached_input_per_million
        cached = entry.input_per_million if cached is None else cached
        return entry.input_per_million / 1e6, cached / 1e6, entry.output_per_million / 1e6

    @property
    def paid(self) -> bool:
        return any(self.prices) if self.prices else not self.local

    @property
    def output_limit(self) -> int | None:
        """Hidden reasoning counts as output. A model that costs nothing needs no limit."""
        if self.entry.max_output_tokens or self.prices == (0, 0, 0):
            return self.entry.max_output_tokens
        return 8192 if self.entry.reasoning is False else 64_000 if self.entry.reasoning else 32_000

    def key(self) -> str | None:
        """The provider's own key, and never another's."""
        variable = self.provider.key_env
        key = os.environ.get(variable, "").strip() if variable else ""
        if self.key_file and self.key_file.is_file():
            key, *more = _lines(self.key_file) or [key]
            if more:  # which may be another provider's
                raise ParameterError(f"{self.key_file} must hold one line, the key.")
        if not (key.isascii() and key.isprintable()):
            raise ParameterError(f"The key for {self.name} holds characters that no key has.")
        if key or self.local or self.provider.self_hosted or not (variable or self.key_file):
            return key or None
        places = [f"set {variable}"] * bool(variable) + [f"put it in {self.key_file}"] * bool(
            self.key_file
        )
        raise ParameterError(f"{self.name} needs a key: {', or '.join(places)}.")


def model_names() -> list[str]:
    """Those that `find_model` knows by name."""
    return [*dict.fromkeys([*(_own_catalog().models or {}), *_text_files("Models")])]


def find_model(name: str) -> Model:
    """A model of params/models.yaml or of LLM-IK's Models/ folder, or `provider/model`."""
    own = _own_catalog()
    providers, models = _known_providers() | (own.providers or {}), own.models or {}
    filed = _text_files("Models")
    if name in models:
        entry = models[name]
    elif name in filed:
        return _from_llm_ik(filed[name])
    elif "/" in name.strip("/") and "://" not in name:
        provider, _, api_name = name.partition("/")
        entry = ModelEntry(provider=provider, api_name=api_name)
    else:
        hint = suggest(name, ["builtin", "manual", *models, *filed])
        raise ParameterError(f"There is no model {name!r}. {hint} `provider/model` also works.")
    by_name = {each.lower().replace(".", ""): provider for each, provider in providers.items()}
    if (found := by_name.get(entry.provider.lower().replace(".", ""))) is None:
        hint = suggest(entry.provider, providers)
        raise ParameterError(f"There is no provider {entry.provider!r}. {hint}")
    return Model(name, entry, found)


def _own_catalog() -> Catalog:
    file = own_or_installed("params/models.yaml")
    return validate(Catalog, read_yaml(file), file.name)


def _known_providers() -> dict[str, Provider]:
    """The usual providers. NAME_BASE_URL moves one, as it does for OpenAI's own SDK."""
    providers = {}
    for name, fields in read_yaml(Path(__file__).with_name("providers.yaml"))["providers"].items():
        variable = f"{name.upper()}_BASE_URL"
        fields["url"] = os.environ.get(variable) or fields["url"]
        providers[name] = validate(Provider, fields, variable)
    return providers


def _from_llm_ik(path: Path) -> Model:
    """LLM-IK's files have one value a line, and prices for a single token."""
    names = (
        "reasoning",
        "provider",
        "input_per_million",
        "output_per_million",
        "tools",
        "api_name",
    )
    fields = {name: value for name, value in zip(names, _lines(path), strict=False) if value}
    if "provider" not in fields:
        raise ParameterError(f"{path.name} names no provider. To chat by hand, use `manual`.")
    entry = validate(ModelEntry, {"reasoning": False} | fields, path.name)
    prices = {name: 1e6 * getattr(entry, name) for name in names[2:4] if name in fields}
    file, key_file = (
        _text_files(folder).get(entry.provider, workspace() / folder / f"{entry.provider}.txt")
        for folder in ("Providers", "Keys")
    )
    if not file.is_file():
        raise ParameterError(
            f"{path.name} names the provider {entry.provider!r}, but {file} is missing."
        )
    stated = {
        name: value for name, value in zip(("url", "tools"), _lines(file), strict=False) if value
    }
    provider = validate(Provider, stated, file.name)
    for known in _known_providers().values():
        if known.url == provider.url:  # the same address, so the same quirks and key
            provider = known.model_copy(update={"tools": provider.tools})
    return Model(path.stem, entry.model_copy(update=prices), provider, key_file)


def _text_files(folder: str) -> dict[str, Path]:
    """By stem, without the hidden twins that macOS leaves on other disks."""
    return {path.stem: path for path in sorted(workspace().glob(f"{folder}/[!.]*.[tT][xX][tT]"))}


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in read_text(path).strip().splitlines()]
