"""How a capable model drafts an answer: it calls the server's tools as it sees fit."""

from typing import Any

import mcp.types
from pydantic_ai import ModelRetry, TextOutput, Tool, ToolOutput, UsageLimits
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import ModelMessage

from analytics_agent.agent import prompts
from analytics_agent.agent.models import Metered
from analytics_agent.agent.steps import Steps
from analytics_agent.agent.verification import Check, Draft

# Not sessions, evidence or external executions: the model must not vouch for itself.
TOOLS = """search_metadata list_sources inspect_source query_data execute_python create_chart
    get_artifact challenge_analysis""".split()

_SPARE_REQUESTS = 3  # for finishing once the steps are spent


class ToolUser:
    def __init__(
        self, model: Metered, steps: Steps, catalog: str, listed: list[mcp.types.Tool]
    ) -> None:
        self._steps, self._catalog = steps, catalog
        self._messages: list[ModelMessage] = []
        self._agent = model.agent(
            prompts.ANALYST,
            [
                ToolOutput(self._answer, name="answer"),
                ToolOutput(_ask_user, name="ask_user"),
                TextOutput(self._plain_answer),
            ],
            tools=[self._tool(tool) for tool in listed if tool.name in TOOLS],
        )

    async def draft(self, request: str, plan: list[str]) -> Draft:
        report = prompts.REPORT.format(plan="\n".join(plan)) if plan else ""
        return await self._continue(f"{self._catalog}\n\n{request}\n\n{report}")

    async def repair(self, check: Check) -> Draft:
        findings = "\n".join(f"- {one['code']}: {one['message']}" for one in check.findings)
        return await self._continue(prompts.REPAIR.format(findings=findings))

    async def follow_up(self, question: str) -> Draft:
        return await self._continue(prompts.FOLLOW_UP.format(follow_up=question))

    async def _continue(self, prompt: str) -> Draft:
        run = await self._agent.run(
            f"{prompt.strip()}\n\nSteps left: {self._steps.left}.",
            message_history=self._messages,
            usage_limits=UsageLimits(request_limit=self._steps.left + _SPARE_REQUESTS),
        )
        self._messages = run.all_messages()
        draft: Draft = run.output
        return draft

    def _tool(self, listed: mcp.types.Tool) -> Tool[Any]:
        async def call(**arguments: Any) -> dict[str, Any]:
            if not self._steps.left:
                raise ToolFailed("No steps are left. Finish now with what you have.")
            result = await self._steps.take(listed.name, **arguments)
            if not result.reply:
                raise ToolFailed(result.error or "")
            return result.reply

        properties = dict(listed.input_schema["properties"])
        del properties["session_id"]
        schema = listed.input_schema | {"properties": properties}
        # Providers' strict mode would refuse a free-form object, such as a chart's spec.
        return Tool.from_schema(call, listed.name, listed.description, schema, strict=False)

    async def _answer(self, text: str, execution_id: str | None = None) -> Draft:
        """Give the final answer, in Markdown."""
        known = list(self._steps.executions)
        if not text.strip():
            raise ModelRetry("The answer is empty.")
        if execution_id and execution_id not in known:
            raise ModelRetry(f"execution_id must be one of this run's: {known}.")
        return Draft(text, execution_id or next(reversed(known), None))

    async def _plain_answer(self, text: str) -> Draft:
        """Not every provider can be made to finish with a tool call."""
        return await self._answer(text)


async def _ask_user(question: str) -> Draft:
    """Stop and put one question to the user."""
    return Draft(question, asks_user=True)
