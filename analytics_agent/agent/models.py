"""The language model: chosen by one setting, and metered, retried and traced on every request."""

import asyncio
from dataclasses import dataclass
from typing import Any, TypeVar

import pydantic_ai
from pydantic_ai import Agent, NativeOutput, exceptions
from pydantic_ai.messages import ModelMessage, ModelMessagesTypeAdapter, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from analytics_agent import tracing
from analytics_agent.agent.events import Emit, RunFailed, Status
from analytics_agent.errors import AnalyticsError, Code
from analytics_agent.settings import Settings

T = TypeVar("T")

pydantic_ai.BANNER_ENABLED = False  # the banner also asks a server for updates

HOW_TO_CHOOSE = """\
Pass --model, or set ANALYTICS_AGENT_MODEL, to one of:
  anthropic:NAME    with ANTHROPIC_API_KEY
  openai:NAME       with OPENAI_API_KEY
  openai-chat:NAME  with OPENAI_BASE_URL, for any compatible endpoint
  openrouter:NAME   with OPENROUTER_API_KEY
  ollama:NAME       with OLLAMA_BASE_URL, such as http://localhost:11434/v1"""

RETRY_SECONDS = (1, 4, 15)
_LONGEST_WAIT_SECONDS = 60
_PASSING_FAULTS = (
    exceptions.ModelRateLimitError,
    exceptions.ModelUnavailableError,
    exceptions.ModelServerError,
    exceptions.ModelConnectionError,
)


def choose(settings: Settings) -> Model:
    if not settings.model:
        raise AnalyticsError(Code.UNAVAILABLE, f"No language model is set. {HOW_TO_CHOOSE}")
    try:
        return infer_model(settings.model)
    except (exceptions.UserError, ImportError, ValueError) as error:
        cause = str(error).partition(" or pass it via")[0]  # the rest is advice for programmers
        message = f"The model `{settings.model}` cannot be used: {cause}\n{HOW_TO_CHOOSE}"
        raise AnalyticsError(Code.BAD_ARGUMENT, message) from None


@dataclass(init=False)
class Metered(WrapperModel):
    """The model as one run uses it."""

    def __init__(self, model: Model, settings: Settings, emit: Emit) -> None:
        super().__init__(model)
        self.app_settings, self._emit = settings, emit
        by_provider = model.system == "ollama"
        self.small = by_provider if settings.small_model is None else settings.small_model
        self.input_tokens = self.output_tokens = 0

    @property
    def request_settings(self) -> ModelSettings:
        # We retry, not the provider's client, so that the user is told about the wait.
        if self.small:
            return ModelSettings(max_retries=0, temperature=0, max_tokens=4000)
        return ModelSettings(max_retries=0, cache=True)

    def agent(self, instructions: str, output: Any = str, **options: Any) -> Agent[Any, Any]:
        """Small models call tools badly, so their typed output is held to a grammar instead."""
        if self.small and output is not str and self.profile.get("supports_json_schema_output"):
            output = NativeOutput(output, template=False)
        return Agent(
            self,
            instructions=instructions,
            output_type=output,
            model_settings=self.request_settings,
            retries=2,
            **options,
        )

    async def decide(self, output: type[T], instructions: str, prompt: str) -> T:
        decision: T = (await self.agent(instructions, output).run(prompt)).output
        return decision

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        if self.input_tokens + self.output_tokens >= (budget := self.app_settings.token_budget):
            advice = "Ask a narrower question, or raise --token-budget."
            raise RunFailed("budget", f"The run spent its budget of {budget:,} tokens. {advice}")
        for pause in RETRY_SECONDS:
            try:
                return await self._traced(messages, model_settings, model_request_parameters)
            except _PASSING_FAULTS as error:
                seconds = min(error.retry_after or pause, _LONGEST_WAIT_SECONDS)
                message = f"The provider is busy or down; trying again in {seconds:g} s"
                await self._emit(Status(stage="waiting", message=message))
                await asyncio.sleep(seconds)
        return await self._traced(messages, model_settings, model_request_parameters)

    async def _traced(self, messages: list[ModelMessage], *options: Any) -> ModelResponse:
        with tracing.observe(self.app_settings, "generation", "model") as span:
            span.facts(model=self.model_name, model_parameters=self.request_settings)
            response = await super().request(messages, *options)
            usage = response.usage
            self.input_tokens += usage.input_tokens
            self.output_tokens += usage.output_tokens
            span.facts(usage_details={"input": usage.input_tokens, "output": usage.output_tokens})
            if span.with_values:
                *sent, got = ModelMessagesTypeAdapter.dump_python(
                    [*messages, response], mode="json"
                )
                span.values(input=sent, output=got)
            return response
