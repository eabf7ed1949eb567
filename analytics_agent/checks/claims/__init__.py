"""Bind each figure of a claim to a cell of the results that it cites."""

from analytics_agent.checks.claims.check import check_claim, check_sentences
from analytics_agent.checks.claims.prose.sentences import Sentence, split_sentences
from analytics_agent.checks.claims.records import BoundCell, ClaimCheck, Figure
from analytics_agent.checks.claims.results.table import Cited

__all__ = [
    "BoundCell",
    "Cited",
    "ClaimCheck",
    "Figure",
    "Sentence",
    "check_claim",
    "check_sentences",
    "split_sentences",
]
