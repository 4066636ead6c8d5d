"""GA's own run of its routing test, read at the pin."""

import json
from dataclasses import dataclass

from gaai import CannotRun, pinned
from gaai.ga.studies.routing_study.decisions import PROMPTS_PATH, labels

TEST_PATH = "Tests/Common/GA.Business.ML.Tests/Data/routing-eval-prompts.json"
REPORT_PATH = "state/quality/routing-eval-2026-06-17.json"
_OUT_OF_SCOPE = "__none__"


@dataclass(frozen=True)
class Report:
    """The run's settings, and whether it counted each prompt as right."""

    embedder: str
    threshold: float
    right: dict[str, bool]


def read_report() -> Report:
    """Read the run, and make sure that it, GA's test and the course have the same prompts and labels."""
    report, test = (json.loads(pinned.read(path)) for path in (REPORT_PATH, TEST_PATH))
    ours = {prompt: intent or _OUT_OF_SCOPE for prompt, intent in labels().items()}
    theirs = {
        TEST_PATH: {each["prompt"]: each["expectedIntentId"] for each in test["prompts"]},
        REPORT_PATH: {each["Prompt"]: each["Expected"] for each in report["prompts"]},
    }
    for path, labelled in theirs.items():
        if differing := sorted({prompt for prompt, _ in ours.items() ^ labelled.items()}):
            raise CannotRun(
                f"these prompts or their intents are not those of GA's {path}",
                file=PROMPTS_PATH,
                detail="\n".join(differing),
                mend="give them as GA does at the pin",
            )
    settings = report["routerConfig"]
    right = {each["Prompt"]: each["Correct"] for each in report["prompts"]}
    return Report(settings["embedder"], settings["minConfidence"], right)
