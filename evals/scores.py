"""Trials, summed up by group."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean

from analytics_agent.records import Record
from evals.trials import Trial


class Score(Record):
    group: str
    questions: int
    correct: int
    accuracy: float
    interval: tuple[float, float]
    """Wilson's, at 95%."""
    answers: int
    wrong_yet_validated: int
    """Validation ties figures to cells; it cannot know that the query meant something else."""
    mean_steps: float
    mean_tokens: float
    mean_seconds: float


def scores(trials: Sequence[Trial]) -> list[Score]:
    names = dict.fromkeys(trial.group for trial in trials)
    groups = {name: [trial for trial in trials if trial.group == name] for name in names}
    return [_score(name, group) for name, group in (groups | {"all": list(trials)}).items()]


def wilson(successes: int, total: int) -> tuple[float, float]:
    z = NormalDist().inv_cdf(0.975)
    centre = successes + z**2 / 2
    spread = z * sqrt(successes * (total - successes) / total + z**2 / 4)
    return max(0, (centre - spread) / (total + z**2)), min(1, (centre + spread) / (total + z**2))


def table(lines: Sequence[Score]) -> str:
    """Markdown, which reads well on a terminal too."""
    rows = [
        ["Group", "Right", "Accuracy (95%)", "Wrong yet validated", "Steps", "Tokens", "Seconds"]
    ]
    rows += [
        [
            one.group,
            f"{one.correct}/{one.questions}",
            "{:.0%} ({:.0%} to {:.0%})".format(one.accuracy, *one.interval),
            f"{one.wrong_yet_validated}/{one.answers} ({one.wrong_yet_validated / one.answers:.0%})"
            if one.answers
            else "-",
            f"{one.mean_steps:.1f}",
            f"{one.mean_tokens:,.0f}",
            f"{one.mean_seconds:.1f}",
        ]
        for one in lines
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _score(group: str, trials: Sequence[Trial]) -> Score:
    correct = sum(trial.correct for trial in trials)
    return Score(
        group=group,
        questions=len(trials),
        correct=correct,
        accuracy=correct / len(trials),
        interval=wilson(correct, len(trials)),
        answers=sum(trial.outcome == "answered" for trial in trials),
        wrong_yet_validated=sum(trial.passed_validation and not trial.correct for trial in trials),
        mean_steps=fmean(trial.steps for trial in trials),
        mean_tokens=fmean(trial.tokens for trial in trials),
        mean_seconds=fmean(trial.seconds for trial in trials),
    )
