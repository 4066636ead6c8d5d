"""The course's own exam: checks that parse an answer, and mutants that test those checks."""

from collections import Counter
from collections.abc import Mapping

from gaai import shared, step
from gaai.ga.gate.mutants import OTHER_INTENT
from gaai.ga.gate.mutants.edits import MOST_PLACES
from gaai.ga.studies.gate_study import mutation, tables
from gaai.ga.studies.gate_study.corpora import GA, STRICT, elsewhere, exam, ga
from gaai.ga.studies.messages import ERROR_SENTENCE

Figures = Mapping[str, object]


@shared
def trials() -> list[mutation.Trial]:
    """The mutants of each real answer that the exam accepts."""
    return mutation.mutate(exam().passing(GA), elsewhere())


@shared
def our_exam() -> mutation.Examiner:
    """The exam's checks, to be tried on mutants."""
    return mutation.Examiner("our exam", exam().entries, GA)


@step
def missed_by_ga() -> Figures:
    ours = {asked.entry.number: asked.entry for asked in exam()}
    passes = [asked for asked in ga().passing(GA) if asked.entry.number in ours]
    verdicts = [(asked.entry, GA.read(ours[asked.entry.number], asked.answer)) for asked in passes]
    rows = [(entry.number, entry.prompt, verdict) for entry, verdict in verdicts if not verdict.passed]
    caption = "Answers that pass GA's text checks, and fail our exam"
    tables.prompt_table(("#", "prompt", "what is wrong"), rows, caption=caption)
    return {"ga_passes": len(verdicts), "missed": len(rows)}


@step
def questions() -> None:
    tables.show_verdicts(exam(), GA)


@step
def exam_verdicts() -> Figures:
    answered = exam().answered
    wrong = [asked for asked in answered if not asked.read(GA).passed]
    rows = [(asked.entry.number, asked.entry.prompt, asked.read(GA)) for asked in wrong]
    tables.prompt_table(
        ("#", "prompt", "what is wrong"), rows, caption="The real answers that the exam rejects"
    )
    return {
        "exam_questions": len(list(exam())),
        "exam_answered": len(answered),
        "exam_accepted": len(answered) - len(wrong),
        "exam_rejected": len(wrong),
        "exam_error_sentences": sum(ERROR_SENTENCE in asked.answer for asked in wrong),
    }


@step
def exam_mutants() -> Figures:
    mutation.show_score_by_kind(our_exam(), trials())
    return {
        "mutants": len(trials()),
        "most_places": MOST_PLACES,
        "exam_caught": mutation.caught(our_exam(), trials()),
        "exam_caught_edits": mutation.caught(our_exam(), mutation.edits(trials())),
    }


@step
def survivors() -> Figures:
    left = our_exam().survivors(trials())
    mutation.show_survivors(left)
    [(number, most)] = Counter(each.asked.entry.number for each in left).most_common(1)
    whole = sorted({each.asked.entry.number for each in left if each.mutant.kind == OTHER_INTENT})
    return {"survivors": len(left), "worst": number, "worst_survivors": most, "other_intent_survives": whole}


@step
def side_by_side() -> Figures:
    examiners = {
        "ga": mutation.Examiner("GA's text checks", ga().entries, GA),
        "strict": mutation.Examiner("strict reading", ga().entries, STRICT),
        "exam": our_exam(),
    }
    fair = [t for t in trials() if all(each.accepts(t.asked, t.asked.answer) for each in examiners.values())]
    mutation.show_chart(list(examiners.values()), fair)
    shares = {f"compared_{name}": mutation.caught(each, fair) for name, each in examiners.items()}
    return shares | {"compared": len(fair), "compared_answers": len({t.asked.entry.number for t in fair})}
