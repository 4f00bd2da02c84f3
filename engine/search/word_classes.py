"""The small closed classes of English words that the rules on steps go by."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SUBORDINATORS = _words(
    """after although as because before despite if since though unless until when where whether
    which while who whose"""
)
# What these begin, a sentence can do without. `of`, `than`, `into` and `whether` are not here.
OPTIONAL = (SUBORDINATORS - {"if", "unless", "whether"}) | _words(
    """about according across against ago along amid among and around at between but by during
    earlier following for from in including last later near next on or outside over plus so that
    this through throughout to today under with within without worldwide yesterday"""
)
# After a participle these often begin a part of its meaning, as in "taken to" and "mixed with".
COMPLETES_A_VERB = _words("as from to with")
FORMS_OF_BE = _words("am are be been is was were")
ARTICLES = _words("a an the")
NEEDS_VERB = _words("although if unless whether which while who whose")
SUBJECTS = _words("he i she they we")
NEEDS_MORE = _words(
    """a an and as at because but by for from if into next of or than that the to whether which
    while who with"""
)
NEEDS_OBJECT = _words("ask asked asks tell tells told")
PREPOSITIONS = _words("at by for from in of on to")
# Before a number, each of these says something else of it.
RELATES_A_NUMBER = _words("by for until")
# A noun without one of these is another thing: a potential prize is no prize.
LIMITS = _words(
    "alleged apparent attempted fake false former possible potential proposed suspected would-be"
)
REPORTING = re.compile(
    r"""["“”]|\b(sa(y|ys|id|ying)|t(ell|ells|old)|according|wr[io]te|(report|announc|claim|warn"""
    r"""|argu|add|stat|confirm|tweet|believ|indicat|suggest|insist|note|rul)(e|es|s|ed|ing)?)\b"""
)
