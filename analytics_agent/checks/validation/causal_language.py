import re
from collections.abc import AsyncIterator

from analytics_agent.checks.validation.analysis import Analysis
from analytics_agent.checks.validation.claims import quoted
from analytics_agent.checks.validation.records import Issue

_CAUSAL = re.compile(
    r"""\b(
        caus(e[sd]?|ing)(?!\ of\ death) | because | due\ to | owing\ to | thanks\ to
      | (leads?|led|leading)\ to | result(s|ed|ing)\ (in|from)(?!\ (the\ )?(table|query|\d))
      | as\ a\ result | (?<!hard\ )drives | drove | driven\ by
      | drive\ (up|down|more|higher|lower|sales)
      | (effect|impact)\ (of|on) | attributable\ to | responsible\ for | (is|explains)\ why
      | (boost|hurt|harm|prevent|trigger|protect)(s|ed) | (improv|reduc|rais)es | lowers
      | (in|de)creases\ (?!in\b|of\b|were\b|are\b|with\b|by\b|from\b|to\b|as\b|over\b|each\b)\w+
      | makes?\ \w+\ (more|less)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_DOUBTED = re.compile(
    r"""\b(may|might|could|whether|possibl[ey]|perhaps|hypothes\w+|cannot|can't|unclear
      | (not|n't)\ (\w+\ )?(show|prove|mean|imply|establish|tell|say|know|necessarily)\w*
      | no\ (evidence|proof))\b""",
    re.IGNORECASE | re.VERBOSE,
)
# "October is left out because it is incomplete" gives the author's reason, not the world's.
_METHOD = re.compile(
    r"""\b(exclud\w+|omit\w*|left\ out|leaves?\ out|rounding|incomplete|partial|missing|duplicat\w+
      | (I|we)\ (use|count|cho[os]|compar|drop)\w*|(is|are|was|were)\ (used|counted|compared))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_REASON = re.compile(r"because|due to|owing to|as a result|is why", re.IGNORECASE)


async def causal_language(analysis: Analysis) -> AsyncIterator[Issue]:
    """Observed data shows what goes together, not what causes what."""
    if analysis.session.analysis_design != "observational":
        return
    for index, claim in enumerate(analysis.claims):
        for said in claim.statements:
            if wording := causal_wording(said.text):
                yield Issue(
                    code="CAUSAL_CLAIM",
                    severity="warning",
                    claim=index,
                    message=f"“{wording}” in {quoted(said.text)} states a cause, which "
                    "observational data cannot show. Say what goes together, "
                    "or call it a hypothesis.",
                )


def causal_wording(sentence: str) -> str | None:
    if sentence.endswith("?"):
        return None
    doubt = _DOUBTED.search(re.sub(r"\bMay\b", "   ", sentence))
    explains_method = bool(_METHOD.search(sentence))
    for match in _CAUSAL.finditer(sentence):
        doubted = doubt and doubt.start() < match.start()
        if not doubted and not (explains_method and _REASON.fullmatch(match[0])):
            return match[0]
    return None
