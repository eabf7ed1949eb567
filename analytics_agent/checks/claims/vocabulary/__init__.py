"""The English that the checker knows, as tables. An underscore joins the words of a phrase."""


def listed(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())
