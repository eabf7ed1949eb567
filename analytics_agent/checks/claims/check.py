"""Check a claim's figures against cited results."""

import re
from collections.abc import Sequence

from analytics_agent.checks.claims.cited import Cited
from analytics_agent.checks.claims.records import BoundCell, ClaimCheck, Figure


def check_claim(claim: str, cited: Sequence[Cited]) -> ClaimCheck:
    """Bind each figure of `claim`, a sentence or a whole Markdown text, to a cited cell."""
    figures = [_bind(match, cited) for match in re.finditer(r"\d+(?:,\d{3})*(?:\.\d+)?", claim)]
    if not figures:
        return ClaimCheck(verdict="no_figures")
    bound = all(figure.status == "bound" for figure in figures)
    return ClaimCheck(verdict="supported" if bound else "unsupported", figures=figures)


def _bind(match: re.Match[str], cited: Sequence[Cited]) -> Figure:
    figure = Figure(text=match[0], start=match.start(), end=match.end(), status="unbound")
    for one in cited:
        for row, cells in enumerate(one.result.rows):
            for column, value in zip(one.result.columns, cells, strict=True):
                if str(value) == match[0].replace(",", ""):
                    id = one.execution.id
                    cell = BoundCell(execution_id=id, row=row, column=column, value=value)
                    return figure.model_copy(update={"status": "bound", "cells": [cell]})
    return figure.model_copy(update={"reason": "No cited cell holds it."})
