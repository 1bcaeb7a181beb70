"""Decide what a question's recorded values earn. The self-check and the grader both use this."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from p2pcredit.exercises.compare import difference, is_same, label_text
from p2pcredit.exercises.inputs import Summary
from p2pcredit.exercises.questions import Part, Question
from p2pcredit.exercises.values import Record


@dataclass(frozen=True)
class KnownMistake:
    """The values of a known wrong answer. A part that it leaves undefined has an empty record."""

    hint: str
    records: list[Record]


@dataclass(frozen=True)
class QuestionKey:
    """The right value of each part. ``inputs`` summarises the set-up values that went into them.

    A student may type what the solution types: its ``constants``, and its ``typed_parts``.
    ``alternatives`` are the values of other methods that are right too.
    """

    records: list[Record]
    mistakes: list[KnownMistake]
    inputs: dict[str, Summary] = field(default_factory=dict)
    constants: list[float] = field(default_factory=list)
    typed_parts: list[int] = field(default_factory=list)
    alternatives: list[list[Record]] = field(default_factory=list)


@dataclass(frozen=True)
class Verdict:
    """The outcome of one part: ``right``, ``wrong`` or ``blank``."""

    part: Part
    outcome: str
    message: str = ""

    @property
    def points(self) -> float:
        """The points earned."""
        return self.part.points if self.outcome == "right" else 0


def judge(
    question: Question, key: QuestionKey, records: list[Record], forbidden: str | None = None
) -> list[Verdict]:
    """Judge an answer against the right method by which it earns most."""
    records = [_as_choice(part, got) for part, got in zip(question.parts, records, strict=True)]
    keys = [key, *(replace(key, records=other) for other in key.alternatives)]
    judged = (_judge_parts(question, one, records, forbidden) for one in keys)
    return max(judged, key=lambda verdicts: sum(verdict.points for verdict in verdicts))


def _as_choice(part: Part, got: Record) -> Record:
    """Read ``"Equalized_odds"`` as ``"equalised odds"``, if it can mean only that choice."""

    def spelling(text: str) -> str:
        return re.sub(r"(?<=[a-z])[\s_-]+(?=[a-z])", "", label_text(text)).replace("z", "s")

    if not isinstance(answer := got.get("value"), str):
        return got
    meant = [choice for choice in part.choices if spelling(choice) == spelling(answer)]
    return got | {"value": meant[0]} if len(meant) == 1 else got


def _judge_parts(
    question: Question, key: QuestionKey, records: list[Record], forbidden: str | None
) -> list[Verdict]:
    """Judge each part, with the hint of the known mistake that explains most of what is wrong."""
    verdicts: list[Verdict] = []
    for part, expected, got in zip(question.parts, key.records, records, strict=True):
        if not got:
            verdicts.append(Verdict(part, "blank", "not answered yet"))
        elif forbidden:
            message = f"this question is to be answered without `{forbidden}`"
            verdicts.append(Verdict(part, "wrong", message))
        elif (fault := _fault(part, expected, got)) is None:
            verdicts.append(Verdict(part, "right", _score_text(part, expected, got)))
        else:
            verdicts.append(
                Verdict(part, "wrong", _hint(question, key, records, verdicts) or fault)
            )
    return verdicts


def best_of(readings: Iterable[list[Verdict]]) -> list[Verdict]:
    """Count each part as right if it was so at any reading, and else as it was last answered."""
    rank = {"blank": 0, "wrong": 1, "right": 2}
    return [
        max(reversed(verdicts), key=lambda verdict: rank[verdict.outcome])
        for verdicts in zip(*readings, strict=True)
    ]


def _hint(
    question: Question, key: QuestionKey, records: list[Record], earlier: list[Verdict]
) -> str | None:
    """Find the known mistake behind the part that follows ``earlier``.

    It must also explain the wrong parts above, since a right step from a wrong value can end
    at the value of a known mistake.
    """
    wrong = {index for index, verdict in enumerate(earlier) if verdict.outcome == "wrong"}
    fits = []
    for mistake in key.mistakes:
        triples = zip(question.parts, mistake.records, records, strict=True)
        repeated = {index for index, triple in enumerate(triples) if _repeats(*triple)}
        if repeated >= {*wrong, len(earlier)}:
            fits.append((len(repeated), -sum(map(bool, mistake.records)), mistake.hint))
    return max(fits, key=lambda fit: fit[:2])[2] if fits else None


def _repeats(part: Part, known: Record, got: Record) -> bool:
    if "value" not in known or got.get("value") is None:  # None is no sign of a mistake's NaN
        return False
    if "score" in known and known["value"] is None:  # a hand-out has no room for predictions
        return is_same(known["score"], got.get("score"))
    return is_same(known["value"], got["value"], None if part.score else part.tolerance)


def _fault(part: Part, expected: Record, got: Record) -> str | None:
    if "error" in got:
        return f"the code stopped with {got['error']}"
    if "unread" in got:
        return got["unread"]
    if part.score:
        return None if got["score"] >= _bar(part, expected) else _score_text(part, expected, got)
    found = difference(expected["value"], got["value"], part.tolerance)
    if found and "as_given" in got:
        found = difference(expected["value"], got["as_given"], part.tolerance)
    if found and part.choices:
        value = got["value"]
        chosen = value["items"] if isinstance(value, dict) and "items" in value else value
        allowed = {label_text(choice) for choice in part.choices}
        if any(
            label_text(c) not in allowed for c in (chosen if type(chosen) is list else [chosen])
        ):
            return f"choose from {', '.join(map(repr, part.choices))}"
    return found


def _bar(part: Part, expected: Record) -> float:
    return expected["score"] - (part.tolerance or 1e-9)


def _score_text(part: Part, expected: Record, got: Record) -> str:
    if not part.score:
        return ""
    return f"the score is {got['score']:,.6g}, and the bar is {_bar(part, expected):,.6g}"


def outcome_of(verdicts: list[Verdict]) -> str:
    """Sum a question up as ``right``, ``partly``, ``wrong`` or ``blank``."""
    outcomes = {verdict.outcome for verdict in verdicts}
    if len(outcomes) == 1:
        return outcomes.pop()
    return "partly" if "right" in outcomes else "wrong"
