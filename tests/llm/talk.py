"""A conversation with no study around it."""

import os
from contextlib import contextmanager

from pydantic import BaseModel

from lab.llm.client import Client
from lab.llm.messages import Tool
from lab.llm.refine import Verdict, chat_proposer, refine
from lab.llm.settings import ModelSettings
from lab.llm.together import together
from lab.runs.run import Run
from lab.validation.findings import Findings


class Numbers(BaseModel):
    a: int
    b: int


ADD = Tool("add", "Adds two numbers.", Numbers, lambda given: f"sum={given.a + given.b}")


def new_run():
    return Run.create("test", {})


@contextmanager
def client(run=None, model="mock", **settings):
    run = run or new_run()
    with run.working(), Client(run, ModelSettings(model=model, **settings)) as opened:
        yield opened


def say(prompt="hi", run=None, schema=None, **settings):
    with client(run, **settings) as opened:
        return opened.conversation(opened.run.design(), "system", schema=schema).say(prompt)


def until_done(opened, name="design_01", rounds=5, tools=(), feedback="again"):
    """The refine loop, with a judge that wants the word "done"."""
    design = opened.run.design(name)
    conversation = opened.conversation(design, "system", tools=tools)
    propose = chat_proposer(conversation, f"begin {name}", lambda _: feedback)
    return refine(design, propose, lambda text: Verdict("done" in text, Findings(), text), rounds)


def talk_at_length(folder, environment):
    """Four conversations of 40 rounds, for a process that is to be killed."""
    os.environ.update(environment)
    with client(Run.open(folder), max_cost_usd=1000) as opened:
        together(lambda name: until_done(opened, name, rounds=40), "abcd")
