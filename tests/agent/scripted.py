"""A language model that plays a script, for tests of everything around it."""

import inspect

from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel


def call(tool, /, **arguments):
    return ToolCallPart(tool, arguments)


def query(sql):
    return call("query_data", sql=sql)


def answer(text, **more):
    return call("answer", text=text, **more)


class Scripted(FunctionModel):
    """Plays `turns` as the analyst: each text, a call, a list of calls, or a function giving one.

    It routes to `route`, plans `plan`, and as the reviewer asks for each of `follow_ups` in turn,
    then approves.
    """

    def __init__(self, *turns, route="lookup", plan=(), follow_ups=()):
        super().__init__(self._reply, model_name="scripted")
        self.turns, self.route, self.plan = list(turns), route, list(plan)
        self.follow_ups = list(follow_ups)
        self.requests = []
        self.offered = set()

    @property
    def heard(self):
        """Everything that it was sent, as one text."""
        parts = (part for request in self.requests for message in request for part in message.parts)
        return "\n".join(str(getattr(part, "content", "")) for part in parts)

    async def _reply(self, messages, info):
        self.requests.append(messages)
        self.offered |= {tool.name for tool in info.function_tools}
        output = info.output_tools[0]
        fields = output.parameters_json_schema["properties"]
        if "route" in fields:
            turn = call(output.name, route=self.route)
        elif "sub_questions" in fields:
            turn = call(output.name, sub_questions=self.plan)
        elif "answered" in fields:
            follow_up = self.follow_ups.pop(0) if self.follow_ups else ""
            turn = call(output.name, answered=not follow_up, follow_up=follow_up)
        else:
            turn = self.turns.pop(0)
            turn = turn() if callable(turn) else turn
            turn = await turn if inspect.isawaitable(turn) else turn
        turn = TextPart(turn) if isinstance(turn, str) else turn
        return ModelResponse(parts=turn if isinstance(turn, list) else [turn])
