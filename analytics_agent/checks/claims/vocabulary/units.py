"""Units, currencies, scales and the words for numbers."""

from typing import NamedTuple

from analytics_agent.checks.claims.vocabulary import listed


class Unit(NamedTuple):
    name: str
    family: str
    size: float


_UNITS: dict[str, dict[str, float]] = {
    "time": {
        "millisecond milliseconds ms": 0.001,
        "second seconds sec secs": 1,
        "minute minutes min mins": 60,
        "hour hours hr hrs h": 3600,
        "day days": 86_400,
        "week weeks": 604_800,
        "month months": 2_629_800,
        "year years yr yrs": 31_557_600,
    },
    "mass": {
        "mg milligram milligrams": 0.001,
        "g gram grams": 1,
        "kg kilogram kilograms kilo kilos": 1000,
        "tonne tonnes ton tons": 1e6,
        "lb lbs": 453.59237,
        "oz ounce ounces": 28.349523,
    },
    "length": {
        "mm millimetre millimetres millimeter millimeters": 0.001,
        "cm centimetre centimetres centimeter centimeters": 0.01,
        "m metre metres meter meters": 1,
        "km kilometre kilometres kilometer kilometers": 1000,
        "inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "mile miles": 1609.344,
    },
    "speed": {"km/h kmh kph": 1, "mph": 1.609344, "m/s": 3.6},
    "data": {"byte bytes": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
    "text": {"character characters char chars": 1},
    "energy": {"wh": 1, "kwh": 1e3, "mwh": 1e6, "gwh": 1e9},
    "volume": {"ml": 0.001, "litre litres liter liters": 1},
    "celsius": {"celsius °c": 1},
    "fahrenheit": {"fahrenheit °f": 1},
}
UNITS = {
    word: Unit(words.split()[0], family, size)
    for family, units in _UNITS.items()
    for words, size in units.items()
    for word in words.split()
}

_DOLLARS = "usd cad aud nzd sgd hkd mxn"
# Each spelling, with the currencies that it can mean.
CURRENCIES = {
    spelling: listed(codes)
    for spellings, codes in {
        "$ dollar dollars": _DOLLARS,
        "us$ usd": "usd",
        "c$ ca$ cad": "cad",
        "a$ au$ aud": "aud",
        "r$ brl reais": "brl",
        "€ eur euro euros": "eur",
        "£ gbp pounds": "gbp",
        "¥": "jpy cny",
        "jpy yen": "jpy",
        "cny yuan rmb": "cny",
        "₹ inr rupees": "inr",
        "chf francs": "chf",
        **{code: code for code in ("nzd", "sgd", "hkd", "mxn", "sek", "nok", "dkk", "pln", "zar")},
    }.items()
    for spelling in spellings.split()
}

SCALES = {
    word: size
    for words, size in {
        "hundred": 1e2,
        "k thousand thousands": 1e3,
        "m mi mn mln mio million millions": 1e6,
        "b bn mrd billion billions": 1e9,
        "tn trillion": 1e12,
    }.items()
    for word in words.split()
}

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
NUMBERS = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)
}
ORDINALS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
ORDINALS["runner up"] = 2
PARTS = {"half": 2, "quarter": 4} | {word: n for word, n in ORDINALS.items() if n > 2}
MULTIPLES = {
    word: factor
    for words, factor in {
        "halved halves": 0.5,
        "twice double doubled doubles doubling": 2,
        "triple tripled triples tripling trebled thrice": 3,
        "quadruple quadrupled": 4,
    }.items()
    for word in words.split()
}

# How a figure stands to the true value, by the words before or after it.
HEDGES = {
    phrase: hedge
    for hedge, phrases in {
        "exactly": "exactly precisely",
        "about": "about around roughly approximately approx approx. circa some close_to near ~ ≈"
        " an_estimated",
        "nearly": """nearly almost just_under just_below just_shy_of just_short_of slightly_under
            slightly_below slightly_less_than a_little_under a_little_less_than not_quite""",
        "just over": """just_over just_above slightly_over slightly_above slightly_more_than
            a_little_over a_little_more_than barely_over""",
        ">": """over above more_than greater_than higher_than longer_than older_than exceeding
            exceeded exceeds exceed in_excess_of upwards_of well_over well_above surpassed
            topped passed crossed broke surpass surpasses clear clears cleared >""",
        "<": """under below less_than fewer_than lower_than shorter_than younger_than well_under
            well_below <""",
        ">=": "at_least no_less_than no_fewer_than >= ≥",
        "<=": "at_most no_more_than not_more_than within <= ≤",
    }.items()
    for phrase in listed(phrases)
}
TRAILING_HEDGES = {
    phrase: hedge
    for hedge, phrases in {
        ">=": """+ or_more or_higher or_above or_older or_over or_longer
            or_better and_up and_over and_above and_older""",
        "<=": """or_less or_fewer or_lower or_below or_younger or_under or_worse
            and_under and_below""",
    }.items()
    for phrase in listed(phrases)
}
