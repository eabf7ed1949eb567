"""Words that do not change which cell a sentence is about.

Any word that is neither here, nor a concept, nor in the query may name something that the result
does not hold, so it stops a figure from being bound.
"""

from analytics_agent.checks.claims.vocabulary import listed

ARTICLES = listed("a an the our their its his her your my this that these those all")
PREPOSITIONS = listed(
    """of in on at for from to by with among amongst across during within between through throughout
    per via into over under since until till after before as than about around"""
)
NEGATIONS = listed(
    """not no non never without excluding except outside other_than apart_from neither nor cannot
    didn't don't doesn't wasn't weren't isn't aren't hasn't haven't hadn't"""
)
# These turn a statement over as a negation does, so they are never idle.
DENYING = listed(
    """abandon avoid cease deny exclude forget forgot forgo ignore neglect omit owe refuse reject
    skip stop waive waste withhold"""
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
    """account accumulate achieve add add_up address admit affect aim amass amount_to analyse
    analyze anchor answer appear assign associate attend attract attribute award base became become
    began begin believe belong boast book boost bother bought break_down bring brought build built
    buy calculate call came capture carry carry_out center centre check chip_in choose chose claim
    clock close cluster collect come command compare complete comprise compute concentrate confirm
    consider consist constitute contain continue contrast contribute correspond cover create cross
    cut deal demonstrate depend describe deserve differ display draw draw_in drew drive drove eat_up
    emerge emit employ end end_up enjoy enrol enroll equal equate exhibit exist experience explain
    extend face feature feel fetch file fill find finish fix flew fluctuate fly focus follow form
    found fulfil fulfill garner gather gave generate get give given go go_on goes gone got handle
    happen held help highlight hire hit hold host hover identify illustrate imply include indicate
    invest investigate involve issue join justify keep kept know land launch learn leave left
    level_off lift link list listen live locate log look made made_up maintain make make_up manage
    mark matter measure mention monitor move multiply name need notch note notice observe occur
    offer open operate opt originate outline own pass perform pick pick_up place plateau play pocket
    point_to post prefer prioritise prioritize process produce prove provide publish pull push put
    qualify rack_up raise rake ran range rank reach read receive recommend record recruit redeem
    register release rely remain rent report represent require reside respond result reveal
    round_out run said sat saw say screen secure see seem seen select send sent serve set settle
    shift shine ship show shown sign sign_up sit skew span split spread stand stand_out start stay
    stem stood stream stretch struggle stuck study submit suffer suggest sum_up summarise summarize
    support survey swing tackle take take_up taken tally tell tend think thrive tie tied took
    took_up trade translate travel treat try turn turn_out undergo use used vary verify want warrant
    watch went win wind_up won work work_out write written yield"""
)
NOUNS = listed(
    """action activity adoption analysis area backbone base baseline basis benchmark bottom_line
    breakdown bulk business case catalog catalogue category challenge channel chart choice chunk
    city class cohort company comparison concentration concern conclusion context contrast
    contributor country course coverage data database dataset date day demand distribution door
    doorstep driver effect effort end engagement engine entry everything evidence example exception
    experience experiment fact factor favorite favourite figure file finding firm fleet footprint
    goods group half headline heavyweight high highlight history home hub impact indicator
    initiative insight instance issue kind kpi laggard level library lifetime line lion logistics
    loser lot low loyalty majority market marketplace measure merchandise method metric middle
    minority mix mode moment momentum month month_on_month month_over_month nation network norm note
    observation operation operations opportunity option organisation organization outcome outlier
    outlook overview pace part pattern performance performer period perspective picture place plan
    platform point population portfolio position powerhouse preference priority problem program
    programme quality quarter quarter_over_quarter query range rank ranking reading reason record
    regard region remainder respect rest result risk row runner_up sample scale season seasonality
    segment service side sign signal site size slice sliver snapshot source speed spot spread
    standout standpoint stat state statistic stats step story strategy strength study summary survey
    system table tail takeaway tally team term terms test thing tier time timestamp trend trial type
    usage variation view volume way weakness week window winner workhorse year year_on_year
    year_over_year"""
)
ADJECTIVES = listed(
    """aboard absolute actual additional ago alarming all_time almost already annual another apiece
    apparent available bad barely big board broad broadly cheap clear clearly close comfortable
    commanding common comparable concerning considerable consistent corresponding crucial current
    daily decent different disappointing distant dramatic earlier earliest encouraging enormous
    entirely equivalent essential even evident excellent exceptional expensive extra extraordinary
    extreme fair fast final fine flat following frequent fully furthermore general global good grand
    great gross handsome hardly healthy hefty highly huge identical important impressive indeed
    individual initial interesting key known large largely last later latest like_for_like likewise
    limited main mainly major marginal massive material meager meagre meaningful mediocre merely
    minor mixed moderate modest monthly moreover mostly narrow national nationwide negative
    negligible nevertheless next nonetheless notable notably noteworthy obvious often other others
    otherwise outstanding overwhelming paltry partly perhaps poor popular positive possible
    preceding present previous primary prior pronounced quarterly quick rapid rare raw real
    reasonable recent remarkable respectable respective right robust roughly scarce separate serious
    sharp sharply sheer significant similar simply single sizable sizeable slight slightly slow
    small solid somewhat stable staggering stark steady steep striking strong substantial surprising
    thin tight tiny true uncommon uneven unsurprising unusual usual valuable vast very vital weak
    weekly whopping widely worldwide worrying yearly"""
)
REMARK_NOUNS = listed(
    """actions assumptions caveats conclusions explanations findings highlights hypotheses ideas
    insights limitations notes observations patterns priorities questions reasons recommendations
    steps suggestions takeaways themes things trends ways"""
)
# Turns of phrase that comment on a figure.
ASIDES = listed(
    """all_told at_a_glance by_far in_other_words in_short in_line neck_and_neck on_balance on_par
    put_differently put_simply so_far thanks to_date worth_noting driven"""
)
PLAIN = GRAMMAR | VERBS | NOUNS | ADJECTIVES | REMARK_NOUNS | ASIDES

RANGING = listed("range ranges ranged ranging vary varies varied varying")
THROUGH = listed("to through until - –")
WHOLE = listed("total all overall national nationally nationwide whole entire")
# These are idle in "a big rise", but pick a group in "big orders".
QUALITIES = listed(
    """bad big business cheap city expensive extreme fast frequent good high home huge key large low
    main major moderate negative poor popular positive rare recent serious slow small tiny
    unusual"""
)
INTENSIFIERS = listed("very extremely severely seriously badly slightly significantly")
SOME = listed("other another one single some remaining")
# "900 orders were placed" counts all orders; "900 orders were fixed" does not.
EXISTING = listed(
    """analyse analyze appear book bought buy came catalog catalogue come count cover create data
    database dataset enrol enroll exist file found generate give given go handle include issue join
    left list log made make observe offer operate order place process purchase receive record
    recruit register sample serve shop sign_up sold span study submit survey table taken took
    took_part total treat use went written"""
)
