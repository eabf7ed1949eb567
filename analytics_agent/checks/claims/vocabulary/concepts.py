"""Words that say what was measured, each under the key that it shares with its synonyms.

A key that starts with `!` is the opposite of the key without it.
"""

from analytics_agent.checks.claims.vocabulary import listed

MEASURES = {
    "revenue": "revenue rev sales turnover gmv takings receipts merchandise_value top_line",
    "spend": "spend spent spending outlay expenditure",
    "earn": "earn earnings grossed",
    "amount": "amount value worth money",
    "pay": "pay paid",
    "price": "price priced fare price_tag",
    "cost": "cost expense cogs",
    "charge": "charge bill billed billing",
    "fee": "fee",
    "installment": "installment instalment",
    "ticket": "ticket basket aov",
    "freight": "freight shipping postage delivery_fee delivery_cost delivery_charge",
    "profit": "profit profitable profitability",
    "margin": "margin",
    "discount": "discount rebate markdown",
    "tax": "tax vat",
    "tip": "tip gratuity",
    "commission": "commission",
    "budget": "budget target quota",
    "forecast": """forecast projected projection predicted prediction will would could should
        need_to at_risk""",
    "salary": "salary wage compensation",
    "income": "income",
    "bonus": "bonus",
    "score": "score rating ratings rated star satisfaction csat happiest",
    "mass": "mass weight weigh heavy heavier heaviest lighter lightest",
    "length": "length long longer longest short shorter shortest",
    "height": "height tall taller tallest",
    "width": "width wide wider widest",
    "depth": "depth deep deeper deepest shallower shallowest",
    "distance": "distance mileage",
    "temperature": "temperature temp warm warmer warmest hot hotter hottest cold colder coldest",
    "age": "age aged old older oldest young younger youngest",
    "duration": "duration runtime lead_time turnaround lasted lasts",
    "wait": "wait",
    "deliver": "deliver delivery arrive arrival reach_the_customer",
    "sell": "sell sold",
    "r squared": "r2 r_2 r_squared rsquared",
    "rmse": "rmse root_mean_squared_error root_mean_square_error",
    "mae": "mae mean_absolute_error",
}

ENTITIES = {
    "order": "order purchase transaction checkout",
    "customer": "customer client buyer shopper consumer user",
    "seller": "seller merchant vendor supplier",
    "item": "item unit line_item quantity qty",
    "product": "product sku listing listings",
    "shipment": "shipment parcel package",
    "payment": "payment",
    "review": "review",
    "invoice": "invoice",
    "employee": "employee staff worker headcount",
    "patient": "patient",
    "student": "student pupil",
    "member": "member subscriber",
    "visit": "visit session",
    "trip": "trip ride journey ridership",
    "track": "track song",
    "album": "album",
    "store": "store shop outlet",
}

TRAITS = {
    "late": """late lateness delay overdue tardy overshoot behind_schedule past_due later_than
        miss missed after_estimate after_the_estimate after_their_estimate after_the_promised
        past_the_estimate""",
    "!late": """on_time ontime punctual on_schedule by_the_estimate by_the_promised
        within_the_estimate on_or_before""",
    "early": "early ahead_of_schedule earlier_than before_the_estimate ahead_of_the_estimate",
    "repeat": """repeat returning reorder repurchase again came_back come_back comes_back
        more_than_once at_least_twice second_order 2nd_order second_purchase 2nd_purchase
        second_time another_order another_purchase more_than_one_order multiple_orders loyal""",
    "!repeat": "one_time one_off only_once just_once exactly_once",
    "multiple": "multiple multi several",
    "holdout": "holdout test_set test_data validation_set",
    "new": "new first_time acquire acquisition",
    "cancel": "cancel cancellation",
    "refund": "refund chargeback",
    "return": "return",
    "churn": "churn attrition",
    "!churn": "retained retention",
    "convert": "convert conversion",
    "survive": "survive survival survivor alive lived",
    "!survive": "die died dead death mortality perished deceased fatality killed",
    "smoke": "smoke smoker",
    "!smoke": "nonsmoker",
    "active": "active",
    "!active": "inactive dormant",
    "fail": "fail failure unsuccessful",
    "!fail": "success successful succeed",
    "missing": "missing null blank unknown lack empty uncategorized uncategorised",
    "duplicate": "duplicate",
    "fraud": "fraud fraudulent",
    "woman": "woman women female",
    "man": "man men male",
    "child": "child children kid minors",
    "adult": "adult",
    "weekend": "weekend",
    "!weekend": "weekdays",
    "shipped": "shipped dispatched to_ship",
    "completed": "completed fulfilled",
    "workday": "business_day working_day workday",
    "net": "net",
}

STATISTICS = {
    "average": "average avg mean",
    "median": "median p50",
    "typical": "typical typically usually",
    "deviation": "standard_deviation stddev stdev std sd volatility",
    "variance": "variance",
    "percentile": "percentile quantile",
    "correlation": "correlation correlate corr r",
    "cumulative": "cumulative running_total ytd cum",
}

# These say how a column was computed, and nothing of what it is about.
GENERIC = {
    "total": "total sum overall altogether combined together in_all aggregate",
    "count": "count cnt n num number",
    "share": "share proportion fraction portion pct percent percentage perc",
    "rate": "rate rates ratio likelihood probability chance likely",
    "change": "change delta diff difference gap yoy mom qoq",
    "distinct": "distinct unique different",
    "max": "max maximum at_most",
    "min": "min minimum",
}

# What a sentence's word may stand for in a query, besides itself.
_MONEY = "revenue price amount spend pay payment earn charge fee total sell"
RELATED = {
    key: listed(words)
    for key, words in {
        "revenue": _MONEY,
        "spend": f"{_MONEY} cost freight ticket",
        "earn": f"{_MONEY} salary income profit score",
        "pay": f"{_MONEY} cost freight ticket salary tip tax",
        "payment": "pay",
        "amount": f"{_MONEY} cost freight ticket refund discount",
        "charge": "price cost freight fee amount total revenue",
        "fee": "cost freight charge commission",
        "cost": "price freight charge fee spend ticket",
        "price": "cost",
        "ticket": "price amount revenue total item",
        "salary": "pay income",
        "sell": f"{_MONEY} item order",
        "margin": "profit",
        "profit": "margin",
        "return": "repeat refund change",
        "refund": "return",
        "length": "duration deliver wait day hour minute second millisecond distance installment",
        "duration": "length deliver wait day hour minute second millisecond",
        "wait": "deliver duration",
        "deliver": "late !late",
        "completed": "deliver",
        "!churn": "repeat",
        "child": "age",
        "adult": "age",
        "review": "score",
        "model": "fit",
        "variance": "r_squared",
        "holdout": "test",
        "order": "invoice",
        "shipment": "order deliver",
        ">1": "multiple",
        ">=2": "repeat multiple",
        "item": "product track",
        "product": "item",
        "typical": "median average",
    }.items()
}

# A column that is about one of these holds a figure only if the sentence says so.
MARKED = frozenset(TRAITS) | listed(
    """freight profit margin discount tax tip commission budget forecast bonus
    median deviation variance percentile correlation cumulative"""
)
NARROW = MARKED | listed("charge fee cost typical >1 >=2")
MONEY = listed(
    """revenue spend earn pay price cost ticket freight profit discount tax tip commission
    budget salary income bonus"""
)
# "Revenue before tax" leaves these out.
EXTRAS = listed("freight tax tip commission")
# Where less is better.
UNWELCOME = listed("late cancel refund churn fail fraud !survive missing cost freight wait error")
SETBACKS = listed("cancel refund return churn fraud fail")
ROLES = listed("customer seller employee patient student member")
# Nouns for whoever the rows are about, if the query names nobody else.
PEOPLE = listed(
    """people person individual passenger participant respondent resident subject rider traveller
    traveler player listener reader viewer"""
)
# A filter that only drops unfinished records need not be said.
ROUTINE_VALUES = listed(
    "delivered completed complete paid closed finished valid approved settled success succeeded"
)
DEADLINES = listed("estimate estimated due expected promised deadline scheduled limit")
FLAGS = dict.fromkeys(listed("true t yes y 1"), True) | dict.fromkeys(
    listed("false f no n 0"), False
)
SEXES = {"f": "woman", "m": "man"}
BLANK_VALUES = frozenset({"", "na", "n/a", "nan", "null", "none", "unknown", "not_defined", "?"})
# What each family of units can measure.
MEASURED_IN = {
    "time": listed("age duration wait deliver length"),
    "mass": listed("mass sell"),
    "length": listed("length height width depth distance"),
}
