"""What stands between a draft and the user: the claim checker, then a review."""

import json
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from analytics_agent.agent import prompts
from analytics_agent.agent.models import Metered
from analytics_agent.agent.steps import Steps, ToolError


@dataclass(frozen=True)
class Draft:
    text: str
    execution_id: str | None = None
    asks_user: bool = False


@dataclass(frozen=True)
class Check:
    status: str
    findings: list[str]
    figures: list[dict[str, Any]]

    @property
    def blocked(self) -> bool:
        return self.status == "blocked"

    @property
    def doubted(self) -> bool:
        return bool(self.findings)


class Review(BaseModel):
    answered: bool
    follow_up: str = ""


async def check(steps: Steps, draft: Draft) -> Check:
    try:
        reply = await steps.call("validate_analysis", claim_texts=[draft.text])
    except ToolError as error:
        return Check("blocked", [str(error)], [])
    findings = [f"{one['code']}: {one['message']}" for one in reply.get("findings", ())]
    return Check(reply["status"], findings, reply.get("figures", []))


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
