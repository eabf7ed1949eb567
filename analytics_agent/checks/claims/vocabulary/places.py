"""Codes by which data names the places that sentences spell out."""

_COUNTRIES = """
    us usa united_states america american; uk gb gbr united_kingdom britain great_britain british;
    ca can canada canadian; mx mex mexico mexican; br bra brazil brasil brazilian; ar arg argentina;
    de deu germany german; fr fra france french; es esp spain spanish; it ita italy italian;
    pt prt portugal; nl nld netherlands dutch; be bel belgium; ch che switzerland swiss;
    at aut austria; ie irl ireland irish; se swe sweden swedish; no nor norway norwegian;
    dk dnk denmark danish; fi fin finland; pl pol poland; cz cze czechia czech_republic;
    tr tur turkey turkiye; ru rus russia; cn chn china chinese; jp jpn japan japanese;
    kr kor south_korea; in ind india indian; id idn indonesia; sg sgp singapore;
    au aus australia australian; nz nzl new_zealand; za zaf south_africa; ng nga nigeria;
    ae uae united_arab_emirates; eu european_union"""

_STATES = """
    al alabama; ak alaska; az arizona; ar arkansas; ca california; co colorado; ct connecticut;
    de delaware; fl florida; ga georgia; hi hawaii; id idaho; il illinois; in indiana; ia iowa;
    ks kansas; ky kentucky; la louisiana; me maine; md maryland; ma massachusetts; mi michigan;
    mn minnesota; ms mississippi; mo missouri; mt montana; ne nebraska; nv nevada;
    nh new_hampshire; nj new_jersey; nm new_mexico; ny new_york; nc north_carolina;
    nd north_dakota; oh ohio; ok oklahoma; or oregon; pa pennsylvania; ri rhode_island;
    sc south_carolina; sd south_dakota; tn tennessee; tx texas; ut utah; vt vermont; va virginia;
    wa washington; wv west_virginia; wi wisconsin; wy wyoming;
    ab alberta; bc british_columbia; mb manitoba; ns nova_scotia; on ontario; qc quebec;
    sk saskatchewan; nsw new_south_wales; vic victoria; qld queensland; wa western_australia;
    ac acre; al alagoas; ap amapa; am amazonas; ba bahia; ce ceara;
    df distrito_federal federal_district; es espirito_santo; go goias; ma maranhao; mt mato_grosso;
    ms mato_grosso_do_sul; mg minas_gerais minas; pa para; pb paraiba; pr parana; pe pernambuco;
    pi piaui; rj rio_de_janeiro rio; rn rio_grande_do_norte; rs rio_grande_do_sul; ro rondonia;
    rr roraima; sc santa_catarina; sp sao_paulo; se sergipe; to tocantins"""


def _names() -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for place in f"{_COUNTRIES};{_STATES}".split(";"):
        spellings = [name.replace("_", " ") for name in place.split()]
        for spelling in spellings:
            names.setdefault(spelling, []).extend(name for name in spellings if name != spelling)
    return names


OTHER_NAMES = _names()
