"""Numbers, with either decimal mark, thousands separators, signs, currencies and percents."""

import re
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analytics_agent.sources.notices import listed, quoted
from analytics_agent.sources.options import ReadOptions
from analytics_agent.sources.values.spellings.spelling import (
    Spelling,
    Traits,
    Typing,
    is_empty,
    matching,
)

_SPACE = " \u00a0\u202f\u2009"
_WHOLE = r"(?:0|[1-9]\d*)"  # A leading zero makes a code.


def _digits(mark: str, thousands: str) -> str:
    groups = "|".join(rf"(?:[{each}]\d{{3}})+" for each in (thousands, _SPACE, "'’"))
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if thousands == "," else ""
    whole = rf"(?:{_WHOLE}|[1-9]\d{{0,2}}(?:{groups}){lakhs})"
    fraction = rf"[{mark}]\d+"
    # `12E3` is a code: an exponent needs a sign, or a decimal mark before it.
    scientific = rf"{_WHOLE}(?:{fraction}[eE][-+]?|[eE][-+])\d{{1,3}}"
    return rf"(?:{whole}(?:{fraction})?|{fraction}|{scientific})"


_PLAIN = {mark: rf"-?(?:{_WHOLE}(?:[{mark}]\d+)?|[{mark}]\d+)" for mark in ".,"}
_DIGITS = {".": _digits(".", ","), ",": _digits(",", ".")}
_THE_DIGITS = r"[.,]?\d(?:.*\d)?"

_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[€£¥￥₹₩₽₺₪₫฿₦₱₴円元원]|zł|Kč|Ft|kr\.?|Rs|Fr|USD|EUR|GBP|CHF|JPY|CNY|INR|BRL"
    r"|Rp|lei|руб\.?|грн\.?|лв\.?|CAD|AUD|NZD|MXN|SEK|NOK|DKK|PLN|CZK|ZAR|SGD|HKD)"
)
_UNIT = re.compile(f"{_CURRENCY}|%")
# What may stand around the digits (#), with ¤ for a currency or percent sign, and the sign meant.
_SHAPES = {
    **dict.fromkeys(("#", "¤#", "#¤"), ""),
    **dict.fromkeys(("+#", "+¤#", "¤+#", "+#¤"), "+"),
    **dict.fromkeys(("-#", "-¤#", "¤-#", "-#¤", "#-", "¤#-", "#-¤"), "-"),
    **dict.fromkeys(("(#)", "(¤#)", "¤(#)", "(#¤)", "(#)¤"), "-"),
}
# The accounting format writes zero as `$ -`, and the point of `Rs.5` is no decimal mark.
_REWRITES = (
    (rf"^({_CURRENCY}) *- *$", r"\10"),
    (rf"^- +({_CURRENCY})$", r"0\1"),
    (r"^(Rs|kr|Fr)\.", r"\1 "),
    (r"(\d)[.,][-–]$", r"\1"),  # A round price, `12.–`.
)
_MAY_NEED_REWRITE = r"[-–] *$|^- |^[RkF][sr]\."
_INFINITY = r"[-+]?(?:inf|Inf|INF|[iI]nfinity)"


def _read(mark: str, cells: pa.Array, traits: Traits, options: ReadOptions) -> pa.Array:
    if pc.ascii_is_decimal(cells).false_count == 0:
        is_code = pc.and_(pc.starts_with(cells, "0"), pc.not_equal(cells, "0"))
        return _bare(pc.if_else(is_code, None, cells) if is_code.true_count else cells, traits)
    plain = matching(cells, _PLAIN[mark])
    values = plain if mark == "." else pc.replace_substring(plain, mark, ".")
    point = pc.find_substring(values, ".")
    if pc.greater_equal(point, 0).true_count:
        traits["marks"].add(mark)
    values = _bare(values, traits, point)
    if plain is cells:
        return values
    others = pc.and_(cells.is_valid(), plain.is_null())
    return pc.replace_with_mask(values, others, _read_decorated(mark, cells.filter(others), traits))


def _bare(values: pa.Array, traits: Traits, point: pa.Array | None = None) -> pa.Array:
    if not is_empty(values):
        traits["sign"].add("")
        traits["unit"].add("")
    return _measured(values, traits, point)


def _read_decorated(mark: str, cells: pa.Array, traits: Traits) -> pa.Array:
    infinite = matching(cells, _INFINITY)
    if pc.match_substring_regex(cells, _MAY_NEED_REWRITE).true_count:
        for pattern, rewritten in _REWRITES:
            cells = pc.replace_substring_regex(cells, pattern, rewritten)
    cells = matching(cells, rf"[^\d.,]*{_DIGITS[mark]}\D*")
    if is_empty(cells) and is_empty(infinite):
        return cells
    shapes = pc.replace_substring_regex(cells, _THE_DIGITS, "#").dictionary_encode()
    signs = pa.array([_sign(shape, traits) for shape in shapes.dictionary.to_pylist()], pa.string())
    # A misfit has no sign, and so no digits either.
    signs = signs.take(shapes.indices)
    digits = pc.replace_substring_regex(cells, r"^[^\d.,]+|\D+$", "")
    digits = pc.if_else(signs.is_valid(), digits, None)
    for each in ".," + _SPACE + "'’":
        if pc.match_substring(digits, each).true_count:
            traits["marks"].add(each)
            digits = pc.replace_substring(digits, each, "." if each == mark else "")
    values = pc.binary_join_element_wise(signs, digits, "")
    scientific = pc.match_substring_regex(values, "[eE]")
    if scientific.true_count or not is_empty(infinite):
        traits["form"].add("scientific")
        if pc.match_substring_regex(values, r"\.\d{1,5}E\+[12]\d$").true_count:
            traits["form"].add("rounded")  # As Excel shows, and saves, over 11 digits.
    fixed = pc.if_else(scientific, None, values)
    _measured(fixed, traits, pc.find_substring(fixed, "."))
    return pc.coalesce(values, infinite)


def _sign(shape: str, traits: Traits) -> str | None:
    """The sign for a shape such as `($#)`, or None if it is not that of a number."""
    unit = _UNIT.search(shape)
    sign = _SHAPES.get("".join(_UNIT.sub("¤", shape).replace("−", "-").replace("–", "-").split()))
    if sign is None or "¤" in shape:
        return None
    traits["unit"].add(unit[0] if unit else "")
    traits["sign"].add("(" if "(" in shape else "#-" if "#-" in shape else sign)
    return sign.strip("+")


def _measured(values: pa.Array, traits: Traits, point: pa.Array | None) -> pa.Array:
    """Note the digits that the column's type must hold. `point` is each value's place of it."""
    if is_empty(values):
        return values
    lengths = np.array(pc.binary_length(values).drop_null())
    places = np.full_like(lengths, -1) if point is None else np.array(point.drop_null())
    wholes = np.where(places < 0, lengths, places)
    scales = lengths - wholes - (places >= 0)
    before_point = int(wholes.max())
    traits["scale"].update((int(scales.min()), int(scales.max())))
    traits["before_point"].add(before_point)
    if 0 < scales.max() <= 2:
        _note_numbering(values, traits)
    if scales.max() == 3 and pc.ends_with(values.drop_null().filter(scales == 3), "0").true_count:
        traits["form"].add("padded")
    if lengths.max() >= 15:
        rest = np.array(pc.binary_length(pc.ascii_ltrim(values, "-0.")).drop_null())
        traits["digits"].add(int((rest - (places >= lengths - rest)).max()))
    if before_point > 18 and max(traits["scale"]) == 0:
        try:
            values.cast(pa.int64())
        except pa.ArrowInvalid:
            traits["form"].add("beyond bigint")
    return values


def _note_numbering(values: pa.Array, traits: Traits) -> None:
    """Sections and versions count 1.1, 1.2, ... 1.10, and never write 1.05."""
    if not traits["hundredths"] and pc.match_substring_regex(values[:2000], r"\.0\d").true_count:
        traits["hundredths"].add(True)
    firsts = values.filter(pc.or_(pc.ends_with(values, ".1"), pc.ends_with(values, ".10")))
    short = firsts.filter(pc.less_equal(pc.binary_length(firsts), len("2020.10")))
    traits["firsts"].update(short.unique().to_pylist())


def _typing(mark: str, traits: Traits, options: ReadOptions) -> Typing:
    units, scale = traits["unit"] - {""}, max(traits["scale"], default=0)
    if len(units) > 1 or traits["unit"] == {"%", ""}:
        shown = listed([quoted(unit) for unit in sorted(units)])
        other = "" if len(units) > 1 else " and bare numbers"
        return Typing(None, (f"kept as text, because it mixes {shown}{other}.",))
    if traits["sign"] == {"+"} and not scale and not units:
        return Typing(None)  # Telephone numbers.
    if traits["sign"] == {"("} and not scale and not units and not traits["marks"]:
        return Typing(None, ("kept as text, because numbers like (1994) may be no negatives.",))
    arrow_type = _type(traits)
    if arrow_type is None:
        return Typing(None, ("kept as text, because no number type holds all its digits.",))
    thousands = min(traits["marks"] - {mark}, default="")
    shown = quoted(thousands) if thousands.strip() else "a space"
    remarks = {
        "percentages are kept as written, so 12% is 12.": "%" in units,
        f"amounts are in {quoted(min(units, default=''))}.": units and "%" not in units,
        "amounts in brackets were read as negative.": "(" in traits["sign"],
        "a minus after the digits was read as the sign.": "#-" in traits["sign"],
        "the comma was read as the decimal mark. If it is not, set `decimal`.": (
            mark == "," and mark in traits["marks"] and not options.decimal
        ),
        f"{shown} was read as a thousands separator. If it is not, set `decimal` or `types`.": (
            thousands and not options.decimal
        ),
    }
    return Typing(arrow_type, tuple(remark for remark, holds in remarks.items() if holds))


def _type(traits: Traits) -> pa.DataType | None:
    scale = max(traits["scale"], default=0)
    digits = max(traits["digits"], default=0)
    before_point = max(traits["before_point"], default=0)
    # A double keeps any 15 digits, and the 17 that printed it. Those of ids and amounts are real.
    fits_double = digits <= 15 or (digits <= 17 and before_point <= 7)
    if "scientific" in traits["form"]:
        return None if digits > (17 if scale else 15) else pa.float64()
    if scale >= 7 and len(traits["scale"]) > 1 and digits >= 15 and fits_double:
        return pa.float64()
    if scale == 0 and "beyond bigint" not in traits["form"]:
        return pa.int64()
    if before_point + scale <= 38:
        return pa.decimal128(38, scale)
    return pa.decimal256(76, scale) if scale and before_point + scale <= 76 else None


SPELLINGS = tuple(
    Spelling("number", mark, partial(_read, mark), partial(_typing, mark)) for mark in ".,"
)
