"""Lesson 8: The chatbot's own exam."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from gaai import pinned, shared, step
from gaai.files import read_text
from gaai.ga.gate import (
    BANNED_PHRASES,
    CORPUS_PATH,
    DEGRADED_MARKERS,
    Corpus,
    Gate,
    load_corpus,
    locate,
    repository_signatures,
    strict,
    text_checks,
)
from gaai.ga.gate.entry import DEFAULT_MIN_LENGTH
from gaai.ga.gate.mutants.edits import MOST_PLACES
from gaai.ga.music import PitchSet
from gaai.ga.probe import Reply
from gaai.ga.studies.gate_study import looseness, mutation, routes, tables, theory
from gaai.ga.studies.gate_study.asked import AskedCorpus, every_intent, steered_to
from gaai.ga.studies.gate_study.evidence import show_answer, show_log, show_pass
from gaai.ga.studies.gate_study.heatmap import show_heatmap

Figures = Mapping[str, object]

EXAM_PATH = "lessons/exam.yaml"
ERROR_SENTENCE = "I encountered an error processing your request"
GA = Gate(signatures=repository_signatures(pinned.exists, pinned.read))
STRICT = Gate(matcher=strict)


@shared
def ga_corpus() -> Corpus:
    """A step that uses this needs the checkout."""
    return load_corpus(pinned.read(CORPUS_PATH), CORPUS_PATH)


@shared
def ga() -> AskedCorpus:
    """GA's corpus, asked."""
    return AskedCorpus(ga_corpus().entries)


@shared
def exam() -> AskedCorpus:
    """The course's exam, asked. It needs the recordings alone."""
    return AskedCorpus(load_corpus(read_text(Path(EXAM_PATH)), EXAM_PATH).entries)


@shared
def elsewhere() -> dict[str, dict[str, Reply]]:
    """What every intent replies to each of GA's prompts, taken from the exam so as to need no checkout."""
    return every_intent(entry for entry in exam().entries if entry.category == "corpus")


@shared
def trials() -> list[mutation.Trial]:
    """The mutants of each real answer that the exam accepts."""
    return mutation.mutate(exam().passing(GA), elsewhere())


@shared
def our_exam() -> mutation.Examiner:
    """The exam's checks, to be tried on mutants."""
    return mutation.Examiner("our exam", exam().entries, GA)


# GA's gate, without a model


@step
def corpus() -> Figures:
    rules = {
        "markers": len(DEGRADED_MARKERS),
        "banned": len(BANNED_PHRASES),
        "min_length": DEFAULT_MIN_LENGTH,
    }
    return tables.show_corpus(ga_corpus().entries) | rules


@step
def verdicts() -> None:
    tables.show_verdicts(ga(), GA)


@step
def score() -> Figures:
    steered = [bool(asked.entry.routes_to) for asked in ga().passing(GA)]
    return tables.show_score(ga(), GA) | {"unaided": steered.count(False), "steered": steered.count(True)}


@step
def skill_without_key() -> None:
    asked = ga()[10]
    show_answer(asked.title, asked.answer)
    show_log(asked.reply.log)


@step
def skill_with_fallback() -> Figures:
    failed = [asked for asked in ga() if ERROR_SENTENCE in asked.answer]
    rows = []
    for alone in failed:
        default = steered_to(alone.entry, alone.reply.agent, "steered-with-fallback")
        rows.append((alone.entry.number, alone.entry.prompt, alone.read(GA), default.judge(GA)))
    columns = ("#", "prompt", "the intent alone", "default settings")
    tables.prompt_table(columns, rows, caption="The prompts of the diatonic-chords skill")
    return {"keyless": len(failed), "keyless_failing": sum(not asked.read(GA).passed for asked in failed)}


# What a pass proves


@step
def other_answers() -> Figures:
    rows = looseness.measure(ga(), GA)
    totals = tables.show_looseness(rows, "What else GA's checks accept")
    return totals | {"pool": len(ga().pool), "through_letters": looseness.through_letters(rows, GA, STRICT)}


@step
def heatmap() -> None:
    show_heatmap(ga(), {"GA's reading": GA, "Strict reading": STRICT})


@step
def semitone_higher() -> None:
    tables.show_higher(looseness.measure(ga(), GA))


@step
def drop_c_sharp() -> None:
    asked = ga()[51]
    higher = looseness.semitone_higher(asked.answer)
    both = f"GA {GA.read(asked.entry, higher)}, strict {STRICT.read(asked.entry, higher)}"
    title = f"{asked.title}, the answer a semitone higher: {both}"
    show_answer(title, higher, GA.matches(asked.entry, higher), lines=3)


# Wrong answers that pass


@step
def wrong_family() -> None:
    show_pass(ga()[26], GA)


@step
def error_sentence() -> None:
    show_pass(ga()[31], GA)


@step
def scales_out_of_key() -> None:
    show_pass(ga()[49], GA)


@step
def wrong_formulas() -> None:
    show_pass(ga()[38], GA)
    show_pass(ga()[39], GA)


@step
def wrong_note() -> None:
    theory.show_mode(exam()[3], "Ultralocrian")


@step
def wrong_count() -> None:
    show_pass(ga()[24], GA)


@step
def symmetric_families() -> Figures:
    return theory.show_symmetric_families()


@step
def lucky_passes() -> None:
    for number, intent in ((9, "skill.relativekey"), (20, "skill.chordsubstitution"), (46, "algebra")):
        show_pass(steered_to(ga()[number].entry, intent), GA)


# A stricter reading


@step
def strict_verdicts() -> Figures:
    changed = [asked for asked in ga().answered if asked.read(GA).passed != asked.read(STRICT).passed]
    for asked in changed:
        print(f"{asked.title}: GA {asked.read(GA)}, strict {asked.read(STRICT)}")
    return {"strict_changes": len(changed)}


@step
def strict_other_answers() -> Figures:
    totals = tables.show_looseness(looseness.measure(ga(), STRICT), "What else the strict reading accepts")
    return {f"strict_{name}": total for name, total in totals.items()}


# The other half of the gate


@step
def rerouted() -> Figures:
    signed = sum(GA.signatures(asked.entry.prompt) is not None for asked in ga())
    failed = [asked.entry for asked in ga() if not asked.answered]
    return routes.show_rerouted(failed, GA) | {"signed": signed}


@step
def misroutes() -> Figures:
    return routes.show_misroutes((asked.entry for asked in ga()), elsewhere(), GA)


# An exam that parses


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
    return {"survivors": len(left), "survivors_of_23": sum(each.asked.entry.number == 23 for each in left)}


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


# Exercises


@step
def exercise_marker() -> Figures:
    gate = Gate(degraded=(*DEGRADED_MARKERS, ERROR_SENTENCE))
    totals = tables.show_score(ga(), gate)
    print("flagged:", ", ".join(f"#{asked.entry.number}" for asked in ga() if asked.read(gate).degraded))
    return {f"marked_{name}": total for name, total in totals.items()}


@step
def exercise_mend() -> None:
    asked = ga()[26]
    mended = replace(asked.entry, checks=text_checks(contains=asked.entry.expected))
    accepted = [f"#{other.entry.number}" for other in ga().pool if GA.read(mended, other.answer).passed]
    print(f"contains: {', '.join(mended.expected)}")
    print(f"its own answer: {GA.read(mended, asked.answer)}")
    print(f"answers accepted: {', '.join(accepted)}")
    print(f"the old checks, read strictly: {asked.read(STRICT)}")


@step
def exercise_inversion() -> Figures:
    return theory.show_inversion(PitchSet.parse("014"), PitchSet.parse("016"))


@step
def exercise_wrong_answers() -> None:
    entry = ga()[61].entry
    for wrong in ("Yes, they are equivalent", "Each set has three notes"):
        found = [match for string in entry.expected if (match := locate(string, wrong))]
        show_answer("A wrong answer", wrong, found)
    show_pass(steered_to(entry, "skill.settheoryequivalence"), GA)


@step
def exercise_formulas() -> None:
    theory.show_formulas([exam()[38], exam()[39]])
