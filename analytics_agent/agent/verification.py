"""What stands between a draft and the user: the claim checker, then a review."""

import json
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from analytics_agent.agent import prompts
from analytics_agent.agent.models import Metered
from analytics_agent.agent.steps import Steps

_UNCHECKED = "The answer has no figure that could be checked against the data."


@dataclass(frozen=True)
class Draft:
    text: str
    execution_id: str | None = None
    asks_user: bool = False
    abridged: bool = False


@dataclass(frozen=True)
class Check:
    """The reply of `validate_analysis`."""

    status: str
    findings: list[dict[str, Any]]
    figures: list[dict[str, Any]]

    @property
    def blocked(self) -> bool:
        return self.status == "blocked"

    @property
    def warned(self) -> bool:
        return any(finding["severity"] == "warning" for finding in self.findings)

    @property
    def caveats(self) -> list[str]:
        return [
            _UNCHECKED if finding["code"] == "NO_EVIDENCE" else finding["message"]
            for finding in self.findings
            if finding["severity"] != "note"
        ]


class Review(BaseModel):
    answered: bool
    follow_up: str = ""


async def check(steps: Steps, draft: Draft) -> Check:
    reply = await steps.call("validate_analysis", claim_texts=[draft.text])
    return Check(reply["status"], reply.get("findings", []), reply.get("figures", []))


def abridge(draft: Draft, check: Check) -> Draft | None:
    """Without the lines that hold an unsupported figure, if a supported one is then left."""

    def lines_with(status: str) -> set[int]:
        figures = (figure for figure in check.figures if figure["status"] == status)
        return {draft.text.count("\n", 0, figure["start"]) for figure in figures}

    struck = lines_with("unbound")
    if draft.asks_user or not lines_with("bound") - struck:
        return None
    kept = (line for number, line in enumerate(draft.text.split("\n")) if number not in struck)
    return replace(draft, text="\n".join(kept).strip(), abridged=True)


async def review(model: Metered, steps: Steps, request: str, draft: Draft) -> Review:
    """A fresh context, so that the reviewer has none of the writer's reasoning to agree with."""
    if model.small:
        return await model.decide(Review, prompts.SMALL_REVIEW, f"{request}\nAnswer: {draft.text}")
    work = "\n\n".join(
        f"{result.code}\n-> {json.dumps(result.reply, ensure_ascii=False)[:1500]}"
        for result in steps.executions.values()
    )
    prompt = f"{request}\n\n<work>\n{work}\n</work>\n\n<answer>\n{draft.text}\n</answer>"
    return await model.decide(Review, prompts.REVIEW, prompt)
