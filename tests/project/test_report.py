"""The hand-written numbers and verdicts of the README and the report agree with results/.

tests/report_statements.py has the phrases that each page must contain.
"""

import re
from copy import deepcopy

import nbformat
import pytest
import report_statements
from helpers import ROOT
from report_statements import NUMBER_WORDS, Study

from lib.report import labels
from lib.report.overview import OTHER_RESULTS_NOTICE, checksum

REPORT = nbformat.read(ROOT / "notebooks" / "07_evaluation.ipynb", 4)
STATEMENTS = {"readme": report_statements.readme, "report": report_statements.report}

# "One" is left out, since it is more often a pronoun.
LARGE_NUMBERS = r"\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million"
NUMBER = rf"\d+(?:[.,]\d+)*|\b(?:{'|'.join(NUMBER_WORDS[2:])}|{LARGE_NUMBERS}|half|twice)\b"
VERDICT = (
    r"\b(?:rule[sd] out|no (?:clear )?gain|clear gain|a loss|negligible|too small to tell|beats?"
    r"|reproduce[sd]?|confirm(?:s|ed)?|refuted|shown|hypothesis)\b"
)
# These have a digit, and are no quantity.
NAMES = r"\bF1\b|\b(?:Table|Figure|[Nn]otebook|section) \d+(?:\.\d+)?|\b20\d\d\)|^# 7\."


def prose(markdown):
    """Return a page's words on one line, without code, the targets of links, or emphasis."""
    text = re.sub(r"(?s)```.*?```|`.*?`", "", markdown)
    text = re.sub(r"\[([^\[\]]*)\]\(\S*?\)", r"\1", text)
    text = re.sub(r"(?<!\\)\*", "", text).replace(r"\*", "*")
    return " ".join(text.split())


@pytest.fixture(scope="module")
def pages():
    cells = [cell.source for cell in REPORT.cells if cell.cell_type == "markdown"]
    # The references have only citations, and each exercise checks itself.
    article, _ = "\n".join(cells).split("## References")
    return {"readme": prose((ROOT / "README.md").read_text("utf-8")), "report": prose(article)}


@pytest.fixture(scope="module")
def study():
    return Study()


@pytest.fixture(scope="module")
def statements(study):
    return {page: list(statements_of(study)) for page, statements_of in STATEMENTS.items()}


def faults(text, statements):
    """Return a line for each missing statement, and for each unchecked number or verdict."""
    lines = []
    checked_spans = [match.span() for match in re.finditer(NAMES, text)]
    for statement in statements:
        spans = [match.span() for match in re.finditer(re.escape(statement), text)]
        checked_spans += spans
        if not spans:
            lines.append(f"The page should say: {statement}")
    for match in re.finditer(f"{NUMBER}|{VERDICT}", text, re.IGNORECASE):
        if not any(start <= match.start() and match.end() <= end for start, end in checked_spans):
            context = text[max(match.start() - 40, 0) : match.end() + 40]
            lines.append(f"No statement checks '{match[0]}' in: {context}")
    return lines


def saved_markdown_outputs():
    outputs = [output for cell in REPORT.cells for output in cell.get("outputs", [])]
    return "\n".join(output.get("data", {}).get("text/markdown", "") for output in outputs)


@pytest.mark.parametrize("page", STATEMENTS)
def test_every_number_and_verdict_of_a_page_follows_from_the_results(pages, statements, page):
    found = faults(pages[page], statements[page])
    assert not found, "\n".join(found)


def test_the_report_knows_the_results_that_it_describes(study):
    call = f'notice_unless("{checksum(study.comparisons)}")'
    code = "\n".join(cell.source for cell in REPORT.cells)
    assert call in code, f"revise the text of notebook 7, write {call} in it, and run it again"
    assert OTHER_RESULTS_NOTICE not in saved_markdown_outputs()


def test_every_follow_up_is_in_the_report_unless_it_is_skipped(study, statements):
    """tests/study/report/test_findings.py checks that no finished follow-up is skipped."""
    table = saved_markdown_outputs()
    for name in study.params["follow_ups"].keys() - study.unfinished:
        assert name in set(study.comparisons["experiment"]), "run the stage `evaluation`"
        is_in_table = name in set(study.gains["experiment"])
        is_in_table &= f"| {labels.experiment(name)};" in table
        assert is_in_table or name in study.cited, f"the report does not give the result of {name}"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("−0.15 [−1.05, +0.74]", "−0.16 [−1.05, +0.74]"),
        ("−0.43 [−0.99, +0.13]", "+0.43 [−0.99, +0.13]"),
        ("7 of 10", "17 of 10"),
        ("six of those wins", "five of those wins"),
        ("Not confirmed: the cascade gains", "Confirmed: the cascade gains"),
        ("gaze gives no clear gain.", "gaze gives a clear gain."),
        ("leaves the question open", "settles the question"),
        ("does not help (hypothesis)", "does not help (shown)"),
        ("## Conclusion", "Gaze adds 0.3 points. ## Conclusion"),
        ("## Conclusion", "Gaze wins on three corpora. ## Conclusion"),
        ("## Conclusion", "Klerke et al.'s claim is reproduced. ## Conclusion"),
    ],
)
def test_a_changed_or_new_number_or_verdict_is_found(pages, statements, old, new):
    assert old in pages["report"]
    faults_before = faults(pages["report"], statements["report"])
    faults_after = faults(pages["report"].replace(old, new, 1), statements["report"])
    assert set(faults_after) - set(faults_before)


def move_a_gain(study):
    study.gains.loc[0, "difference"] += 0.01


def let_gaze_beat_a_control(study):
    """Move an interval whose numbers the report does not quote."""
    is_control = study.comparisons["against"] == "cascaded_length"
    study.comparisons.loc[is_control, "low_corrected"] = 0.01


def change_which_follow_ups_are_finished(study):
    settings = study.params["follow_ups"]["full_width"]
    settings["skip"] = not settings.get("skip")


@pytest.mark.parametrize(
    "change", [move_a_gain, let_gaze_beat_a_control, change_which_follow_ups_are_finished]
)
def test_a_changed_result_is_found(pages, study, statements, change):
    changed_study = deepcopy(study)
    change(changed_study)
    faults_before = faults(pages["report"], statements["report"])
    faults_after = faults(pages["report"], report_statements.report(changed_study))
    assert set(faults_after) - set(faults_before)
