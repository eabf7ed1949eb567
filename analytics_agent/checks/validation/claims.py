"""A text with its checked figures, and the registered evidence that it repeats."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from analytics_agent.checks.claims import Figure, split_sentences
from analytics_agent.ledger.records import Evidence

_QUOTED_CHARACTERS = 140


@dataclass(frozen=True)
class Statement:
    """One sentence, or one row of a table."""

    text: str
    figures: Sequence[Figure]


@dataclass(frozen=True)
class Claim:
    text: str
    figures: Sequence[Figure]
    evidence: tuple[Evidence, ...] = ()
    """What stands behind it where no cell of this session's results does."""
    shown: tuple[str, ...] = ()
    """The executions whose tables or charts go with it."""

    @classmethod
    def registered(cls, evidence: Evidence) -> Self:
        figures = [Figure.model_validate(figure) for figure in evidence.figures]
        return cls(evidence.claim, figures, (evidence,))

    @cached_property
    def statements(self) -> list[Statement]:
        waiting = sorted(self.figures, key=lambda figure: figure.start, reverse=True)
        found = []
        for sentence in split_sentences(self.text):
            own = []
            while waiting and waiting[-1].start < sentence.end:
                own.append(waiting.pop())
            found.append(Statement(sentence.text, own))
        # A figure outside every sentence must not escape the checks.
        return found + [Statement(one.text, [one]) for one in reversed(waiting)]

    @property
    def unbound(self) -> list[Figure]:
        return [figure for figure in self.figures if figure.status == "unbound"]

    def execution_ids(self, evidence: Iterable[Evidence]) -> list[str]:
        """Those of its bound cells, of what it shows, and of the given evidence."""
        cited = (id for one in evidence for id in _cited_by(one))
        return list(dict.fromkeys([*bound_to(self.figures), *self.shown, *cited]))

    def backed_by(self, registered: Sequence[Evidence]) -> Self:
        """Where the text repeats a registered claim that it cannot bind, that evidence decides."""
        known = {
            _words(said.text): (evidence, said.figures)
            for evidence in registered
            for said in Claim.registered(evidence).statements
        }
        backing: dict[str, Evidence] = {}
        rescued: dict[int, Figure] = {}
        for said in self.statements:
            statuses = {figure.status for figure in said.figures} - {"context"}
            if statuses == {"bound"} or _words(said.text) not in known:
                continue
            evidence, theirs = known[_words(said.text)]
            backing[evidence.id] = evidence
            if [one.text for one in theirs] == [one.text for one in said.figures]:
                rescued |= {
                    own.start: other.model_copy(update={"start": own.start, "end": own.end})
                    for own, other in zip(said.figures, theirs, strict=True)
                    if own.status == "unbound" and evidence.verdict == "supported"
                }
        figures = [rescued.get(figure.start, figure) for figure in self.figures]
        return replace(self, figures=figures, evidence=tuple(backing.values()))


def plain(text: str) -> str:
    return " ".join(text.replace("**", "").split())


def quoted(text: str) -> str:
    text = plain(text)
    return f"“{text[:_QUOTED_CHARACTERS]}{'…' * (len(text) > _QUOTED_CHARACTERS)}”"


def bound_to(figures: Iterable[Figure]) -> list[str]:
    """The executions that hold the figures' cells."""
    bound = [figure for figure in figures if figure.status == "bound"]
    ids = (id for one in bound for id in (one.execution_id, *(c.execution_id for c in one.cells)))
    return list(dict.fromkeys(filter(None, ids)))


def standing(registered: Sequence[Evidence]) -> list[Claim]:
    """Material evidence, except what was registered again in the same words to correct it."""
    claims: list[Claim] = []
    texts, corrections = set(), set()
    for evidence in reversed(registered):
        claim, words = Claim.registered(evidence), _words(evidence.claim)
        wording = _wording(claim)
        corrected = evidence.verdict == "unsupported" and wording in corrections
        if evidence.material and words not in texts and not corrected:
            claims.append(claim)
        texts.add(words)
        if evidence.verdict == "supported":
            corrections.add(wording)
    return claims[::-1]


def _cited_by(evidence: Evidence) -> list[str]:
    """A source that is cited by itself stands as a result under its own id."""
    direct = evidence.classification == "source_fact"
    return [*evidence.execution_ids, *(evidence.source_ids if direct else ())]


def _words(text: str) -> str:
    return " ".join(re.sub(r"[*_`]", "", text).split()).rstrip(".").casefold()


def _wording(claim: Claim) -> str:
    text = claim.text
    for figure in sorted(claim.figures, key=lambda figure: figure.start, reverse=True):
        text = f"{text[: figure.start]}#{text[figure.end :]}"
    return _words(text)
