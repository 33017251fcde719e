"""LLM-IK's folders as Windows, macOS and spreadsheets leave them."""

import pytest

import lab
from lab.studies.ik.llm_ik_folder.layout import COLUMNS
from lab.studies.ik.llm_ik_folder.read import import_folder
from tests.studies.ik.arms import TWO_LINKS, planar

ATTEMPT = "arm/Big 3.7/0-1-Transform-Extend"
RESULT, TOKENS, ELAPSED = (
    f"Results/{ATTEMPT}.csv",
    f"Tokens/{ATTEMPT}/1.csv",
    f"Elapsed/{ATTEMPT}/1.csv",
)
SOLUTION, TALK = f"Solutions/{ATTEMPT}.py", f"Interactions/{ATTEMPT}"
HEADER = ",".join(COLUMNS)
CELLS = "86.5%,13.5%,0%,0.1,2°,0.0006 s,70.25 s,Extend,5,1,2,True,False,True,$1.22"
CLEAN = {
    "Robots/arm.urdf": planar(0.4, 0.3).to_urdf(),
    RESULT: f"{HEADER}\n{CELLS}",
    TOKENS: "Input Tokens,Output Tokens\n3400,26000",
    ELAPSED: "Generation Time (s)\n70.25 s",
    f"{TALK}/0-Prompt.txt": "Solve it.\nThank you.",
    f"{TALK}/1-Response.txt": "Here it is.",
    f"{TALK}/Inherited.txt": "Small|0|0|Position|Normal\n",
}
PUBLISHED = {
    "published_success_rate": 0.865,
    "cost_usd": 1.22,
    "generation_s": 70.25,
    "feedbacks": 5,
    "forward_calls": 1,
    "test_calls": 2,
    "reasoning": True,
    "native_tools": False,
    "inherited": ["arm_Small_0-0-Position-Normal"],
}
EXCEL = "86.50%,13.50%,0%,0.1,2°,0.0006 s,70.25 s,Extend,5,1,2,TRUE,FALSE,TRUE,$1.22 "
GERMAN = EXCEL.replace(",", ";").replace(".", ",").replace("$1,22 ", "1,22\xa0$")


def each(change):
    return {name: change(text) for name, text in CLEAN.items()}


def result(old, new):
    return CLEAN | {RESULT: CLEAN[RESULT].replace(old, new)}


@pytest.fixture
def imported(workspace):
    def save_and_import(files):
        for name, text in files.items():
            path = workspace / "LLM [IK]" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return import_folder(workspace / "LLM [IK]", feedback_samples=10, score_samples=10)

    return save_and_import


SAVED = {
    "clean": CLEAN,
    "notepad": each(lambda text: "\ufeff" + text.replace("\n", "\r\n")),
    "excel": CLEAN | {RESULT: f"{HEADER},\r\n{EXCEL},\r\n,,,\r\n".encode("cp1252")},
    "semicolons": CLEAN
    | {
        RESULT: f"{';'.join(COLUMNS)}\r\n{GERMAN}\r\n",
        TOKENS: "Input Tokens;Output Tokens\r\n3400;26000\r\n",
        ELAPSED: "Generation Time (s)\r\n70,25 s\r\n",
    },
    "strays": CLEAN
    | {f"{name.rpartition('/')[0]}/._{name.rpartition('/')[2]}": b"\0\5\26\7" for name in CLEAN}
    | dict.fromkeys(["Results/.DS_Store", f"{TALK}/Thumbs.db", f"{RESULT}.bak"], b"\0"),
}


@pytest.mark.parametrize("files", SAVED.values(), ids=SAVED)
def test_a_folder_reads_the_same_however_it_was_saved(imported, files):
    results = imported(files)
    [(name, row)] = results.rows.items()
    assert {key: row[key] for key in PUBLISHED} == PUBLISHED and row["outcome"] is None
    prompt, reply = results.conversation(name)
    assert (prompt["prompt"], reply["text"]) == ("Solve it.\nThank you.", "Here it is.")
    assert (reply["input_tokens"], reply["output_tokens"], reply["seconds"]) == (3400, 26000, 70.25)


def test_capital_suffixes_and_a_solution_in_windows_code_page(imported):
    files = CLEAN | {SOLUTION: f"# to 1°\n{TWO_LINKS}".replace("\n", "\r\n").encode("cp1252")}
    split = {name.rpartition("."): text for name, text in files.items()}
    results = imported(
        {f"{stem}.{suffix.upper()}": text for (stem, _, suffix), text in split.items()}
    )
    [(name, row)] = results.rows.items()
    assert {key: row[key] for key in PUBLISHED} == PUBLISHED
    assert (row["outcome"], row["success_rate"]) == ("passed", 1)
    assert results.conversation(name)[1]["output_tokens"] == 26000


def test_an_early_version_states_no_cost(imported):
    early = f"{HEADER.removesuffix(',Cost ($)')}\n{CELLS.removesuffix(',$1.22')}"
    [row] = imported(CLEAN | {RESULT: early}).rows.values()
    assert (row["cost_usd"], row["published_success_rate"]) == (None, 0.865)


DOUBTFUL = {
    "no such file": {name: text for name, text in CLEAN.items() if "Robots" not in name},
    "'0.865' under 'Success Rate": result("86.5%", "0.865"),
    "'1.22 €' under 'Cost": result("$1.22", "1.22 €"),
    "'WAHR' under 'Reasoning'": result("True", "WAHR"),
    "no column 'Cost": result("Cost ($)", "Price"),
    "one row of as many cells": result("$1.22", "$1,22"),
    "a header and one row": result(CELLS, f"{CELLS}\n{CELLS}"),
    "'26.000' under 'Output Tokens'": CLEAN | {TOKENS: "Input Tokens;Output Tokens\n3;26.000"},
    "may mark thousands": CLEAN
    | {RESULT: f"{';'.join(COLUMNS)}\n{GERMAN.replace('70,25', '1.250')}"},
    "Extend.py is not UTF-8": CLEAN | {SOLUTION: TWO_LINKS.encode("utf-16")},
    "Save it as 0-1-Transform-Extend.py": CLEAN | {f"{SOLUTION}.txt": TWO_LINKS},
    "has the line 'Small, 0'": CLEAN | {f"{TALK}/Inherited.txt": "Small, 0"},
}


@pytest.mark.parametrize("cause", DOUBTFUL)
def test_a_doubtful_file_is_refused_before_any_run_is_made(imported, workspace, cause):
    with pytest.raises(lab.LabError, match=cause):
        imported(DOUBTFUL[cause])
    assert not (workspace / "artifacts").exists()
