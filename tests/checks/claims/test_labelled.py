"""The model-labelled claims, on real results. Run with `-s` to see the rates."""

import re

import pytest

from analytics_agent import runtime
from analytics_agent.checks.claims import check_claim
from analytics_agent.runtime.proof.evidence import cite
from tests.checks.claims import datasets
from tests.checks.claims.cases import LABELLED, read_cases

CASES = [case for path in sorted(LABELLED.glob("*.txt")) for case in read_cases(path)]


@pytest.fixture(scope="module")
async def results(tmp_path_factory, settings):
    folder = tmp_path_factory.mktemp("data")
    datasets.write(folder)
    async with runtime.connect(folder, settings) as session:
        statements = dict.fromkeys(sql for case in CASES for sql in case.statements)
        return {sql: await cite(session, await session.query(sql)) for sql in statements}


def check(case, results, claim=None):
    return check_claim(claim or case.claim, [results[sql] for sql in case.statements])


async def test_true_claims_are_supported(results):
    true = [case for case in CASES if case.is_true]
    missed = [case for case in true if check(case, results).verdict != "supported"]
    print(f"\n{len(true) - len(missed)} of {len(true)} true claims supported")
    assert [case.claim for case in missed if not case.is_known_miss] == []
    assert len(missed) <= 0.05 * len(true)


async def test_no_false_claim_is_supported(results):
    false = [case for case in CASES if not case.is_true]
    passed = [case.claim for case in false if check(case, results).verdict == "supported"]
    print(f"\n{len(false) - len(passed)} of {len(false)} false claims rejected")
    assert len(false) >= 100
    assert passed == []


async def test_a_true_claim_with_another_first_digit_is_rejected(results):
    changed = []
    for case in CASES:
        for figure in check(case, results).figures if case.is_true else ():
            digit = re.search(r"[1-9]", figure.text)
            before = case.claim[max(0, figure.start - 12) : figure.start]
            is_bound = re.search(r"than|over|under|above|below|exceed", before)
            is_bound = is_bound or "–" in case.claim[figure.start - 1 : figure.end + 1]
            if figure.status == "bound" and digit and not is_bound:
                at, other = figure.start + digit.start(), (int(digit[0]) + 3) % 9 + 1
                changed.append((case, f"{case.claim[:at]}{other}{case.claim[at + 1 :]}"))
    passed = [c for case, c in changed if check(case, results, c).verdict == "supported"]
    print(f"\n{len(changed) - len(passed)} of {len(changed)} changed claims rejected")
    assert len(changed) > 200
    assert passed == []


async def test_other_cited_results_let_few_false_claims_through(results):
    """As in a draft, checked against every query of its session on the same table."""
    false = [case for case in CASES if not case.is_true]
    passed = []
    for case in false:
        table = re.search(r"orders|patients|trips", case.statements[0].partition("FROM")[2])[0]
        session = [one for sql, one in results.items() if f"FROM {table}" in sql]
        if check_claim(case.claim, session).verdict == "supported":
            passed.append(case.claim)
    print(f"\n{len(false) - len(passed)} of {len(false)} rejected among all results")
    # Of the results that hold 703K, only one names its currency.
    assert passed == ["Revenue came to €703K."]
