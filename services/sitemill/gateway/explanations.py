"""Each reason in words, for clients that cannot import them."""

from sitemill_shared.api import Explanation
from sitemill_shared.reasons import Reason


def _explain(reason: Reason) -> Explanation:
    """`Reason` declares its members kind by kind."""
    place = list(Reason).index
    if place(reason) < place(Reason.DEPTH):
        return Explanation(reason, "out-of-scope", reason.meaning, reason.remedy)
    failure = place(reason) >= place(Reason.DENIED)
    return Explanation(reason, "failure" if failure else "left-out", reason.meaning, reason.remedy)


EXPLANATIONS = [_explain(reason) for reason in Reason]
