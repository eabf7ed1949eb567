"""Words that do not change which cell a sentence is about.

Any word that is neither here, nor a concept, nor in the query may name something that the result
does not hold, so it stops a figure from being bound.
"""

from analytics_agent.checks.claims.vocabulary import listed

ARTICLES = listed("a an the our their its his her your my this that these those all")
PREPOSITIONS = listed(
    """of in on at for from to by with among amongst across during within between through
    throughout per via into over under since until till after before as than about around"""
)
NEGATIONS = listed(
    """not no non never without excluding except outside other_than apart_from neither nor
    cannot didn't don't doesn't wasn't weren't isn't aren't hasn't haven't hadn't"""
)
AUXILIARIES = listed("is are was were be been being has have had having do does did can")
PRONOUNS = listed("it its they their this that these those he she")
# What follows one of these remarks on a figure, and does not define it.
REMARKS = listed("which because so suggesting indicating reflecting making meaning driven thanks")

GRAMMAR = (
    ARTICLES
    | PREPOSITIONS
    | AUXILIARIES
    | PRONOUNS
    | listed(
        """and or but while whereas although though yet however also both each every either any
        some such same there here we us you i them who whom whose which what when where how if
        then so too very much many far well just only still even ever already alone out off back
        one ones own itself themselves respectively vs versus against compared relative followed
        now thus therefore meanwhile instead rather quite almost nearly mere further once despite
        including plus on_top_of whole entire full s"""
    )
)

VERBS = listed(
    """account achieve add amount appear attract book bring brought generate
    bought buy came capture carry choose chose
    claim close collect come command comprise concentrate consist constitute contain contribute
    correspond cover create deal draw drew drive drove employ end enjoy equal equate experience
    fetch find finish follow form found gave get give given go goes gone got handle held hit hold
    host include involve keep kept land leave left list live locate log look made maintain make
    manage measure move need note observe occur offer pass perform place post process produce
    provide pull put raise ran range rank reach receive record register remain report represent
    require result run saw see seen send sent serve settle show shown sit sat span stand start stay
    stood suffer take taken tend took travel turn use vary went win won work write yield say said
    base compute calculate estimate analyse analyze identify consider spread split begin began
    happen exist belong differ hover fluctuate translate mark boast clock rake fulfil fulfill
    prefer opt complete open cross become became swing shift set ship used cut enrol
    enroll treat recruit screen study survey publish release stream sign join hire pick
    respond answer submit issue file fly flew operate own rent reach boost push lift help
    make_up made_up add_up end_up rack_up pick_up sign_up take_up took_up break_down"""
)
NOUNS = listed(
    """data dataset database table file result query row record entry observation case sample
    analysis figure level size volume base business company firm platform marketplace market site
    catalogue catalog portfolio group segment category type kind class method option mode source
    channel period time date day week month quarter year season window scale point basis term
    performance performer activity demand loyalty contrast comparison example fact summary headline
    finding note metric kpi rest remainder lot part bulk majority minority half place position spot
    way side home region area nation country state city contributor driver mix timestamp history
    lifetime range high low rank ranking population cohort line experience quality trend pace
    study trial goods merchandise
    survey experiment test fleet network system service team organization
    organisation program
    year_over_year year_on_year month_over_month month_on_month quarter_over_quarter"""
)
ADJECTIVES = listed(
    """single different separate individual main major key primary big large small
    huge tiny modest slight sharp steep strong weak solid healthy good poor bad great impressive
    remarkable striking staggering whopping notable significant substantial considerable clear
    common popular frequent expensive cheap valuable important actual real raw gross current
    previous prior preceding earlier later next following last latest earliest recent final
    initial annual daily weekly monthly quarterly yearly national nationwide global worldwide
    available present known equivalent comparable similar corresponding respective close distant
    flat steady stable positive negative absolute grand fast slow quick often apiece aboard
    board all_time other others ago
    another additional extra"""
)
PLAIN = GRAMMAR | VERBS | NOUNS | ADJECTIVES

RANGING = listed("range ranges ranged ranging vary varies varied varying")
THROUGH = listed("to through until - –")
WHOLE = listed("total all overall national nationally nationwide whole entire")
# These are idle in "a big rise", but pick a group in "big orders".
QUALITIES = listed(
    """big large small huge tiny high low good bad poor positive negative expensive cheap fast slow
    major key main frequent popular recent business home city"""
)
