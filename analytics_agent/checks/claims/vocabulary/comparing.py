"""Words that compare. 1 is up and -1 is down."""

from analytics_agent.checks.claims.vocabulary import listed


def _signed(up: str, down: str) -> dict[str, int]:
    return dict.fromkeys(listed(up), 1) | dict.fromkeys(listed(down), -1)


MOVEMENTS = _signed(
    """up rise rises rose risen rising grow grows grew grown growing growth increase increases
    increased increasing gain gains gained climb climbs climbed climbing jump jumps jumped jumping
    surge surged soared spike spiked expanded rebounded rallied uplift lift improve improves
    improved improvement appreciated soar soars spikes surges rebound rebounds leapt leaped
    ballooned swelled bounced_back""",
    """down fall falls fell fallen falling drop drops dropped dropping decline declines declined
    declining decrease decreases decreased decreasing shrink shrinks shrank shrunk dip dips dipped
    slide slides slip slips plunge plunges tumble tumbles sink sinks collapsed
    slid slipped slump slumped plunged plummeted tumbled sank contracted contraction reduced
    reduction lost lose loses loss eased worsened deteriorated depreciated dwindled
    softened""",
)
COMPARATIVES = _signed(
    """more higher greater larger bigger longer heavier older taller wider deeper slower warmer
    hotter pricier costlier dearer stronger busier better above ahead exceeds exceeded exceed beat
    beats leads led outsold outsells outperformed outperforms outpaced outnumber outnumbered
    outweigh outweighs surpassed overtook edges edged out_earns out_earned
    outearns outearned outspend outspends outspent outpaces outnumbers dwarfs dwarfed""",
    """less fewer lower smaller shorter lighter younger shallower faster quicker sooner colder
    cheaper weaker worse below behind trails trailed trail lags lagged underperformed""",
)
# These say which way only with "by" or "to": one can also raise $5M.
CAUSATIVES = _signed(
    "raise raises raised boost boosts boosted lifts lifted extends extended lengthened",
    "lowers lowered cut cuts reduce reduces slashed trimmed shortens shortened",
)
SUPERLATIVES = _signed(
    """most highest largest biggest greatest longest heaviest oldest tallest widest deepest slowest
    steepest sharpest
    warmest hottest priciest strongest busiest best top peak peaked peaks peaking leading leader
    leads led lead dominant dominates tops topped maximum max record_high all_time_high
    a_record new_high high_of number_one winner main most_active happiest""",
    """least fewest lowest smallest shortest lightest youngest shallowest fastest quickest coldest
    cheapest weakest quietest rarest worst bottom bottomed trough minimum min record_low
    new_low low_of""",
)
# "Twice as cheap" compares as "cheaper" does.
LESSER = {
    **dict.fromkeys(listed("low small cheap short light young few little"), "less"),
    **dict.fromkeys(listed("fast quick"), "faster"),
}
# These turn over where less is better: the best delay is the lowest.
JUDGEMENTS = listed(
    "best worst better worse improve improves improved improvement worsened deteriorated"
)
# These turn over unless a duration is meant: the fastest growth is the highest.
SPEEDS = listed("faster fastest quicker quickest slower slowest")
PEAKS = listed(
    """a_record peak peaked peaks peaking bottomed trough record_high record_low all_time_high
    new_high new_low high_of low_of"""
)
YEAR_ON_YEAR = listed("yoy year_over_year year_on_year")
# These speak of size, whatever else the sentence measures.
SIZES = listed("largest biggest smallest top leading busiest")

# What follows one of these is the other side of a comparison.
AGAINST = frozenset(COMPARATIVES) | listed(
    "than vs versus against compared followed follows relative"
)
