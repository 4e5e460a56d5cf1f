"""The usual names of columns and fields."""

import re
from collections.abc import Iterable

# Best first. Only `segment` names a segment: a Country column mustn't hide searches by surprise.
_USUAL_NAMES = {
    "query": "query searchquery searchterm searchterms userquery querytext searchtext searchphrase "
    "searchstring searchkeyword searchkeywords sitesearchkeyword queries searchqueries topqueries "
    "keyword keywords querystring term terms q search phrase suchbegriff suchanfrage requête "
    "recherche consulta búsqueda",
    "user": "user userid username uid anonid anonymousid userpseudoid visitor visitorid clientid "
    "customerid sessionid session sid cookie cookieid deviceid clientip ipaddress ip remoteaddr",
    "time": "time timestamp datetime querytime searchtime eventtime eventtimestamp createdat "
    "searchedat ts date searchdate eventdate created day datum",
    "segment": "segment",
    "hits": "hits results resultcount resultscount numresults numberofresults totalresults "
    "totalhits hitcount numhits nbhits numfound",
    "id": "id searchid requestid eventid",
    "count": "count searches searchcount totalsearches totaluniquesearches uniquesearches "
    "numberofsearches querycount cnt occurrences frequency freq users uses popularity "
    "popularityscore weight volume searchvolume anzahl total n",
    "title": "title productname producttitle name text document abstract description",
}
_NAMES = {role: names.split() for role, names in _USUAL_NAMES.items()}
_DECORATION = re.compile(r"\([^()]*\)|[\W_]")


def plain_name(name: str) -> str:
    """`Search Term`, `search_term` and `Search term (all)` are one name."""
    return _DECORATION.sub("", name[:100]).lower()


def usual_roles(names: Iterable[str]) -> dict[str, str]:
    """For each role that one of `names` usually has, the likeliest of them."""
    by_plain = {plain_name(name): name for name in reversed(list(names))}
    return {
        role: by_plain[best]
        for role, usual in _NAMES.items()
        if (best := next((name for name in usual if name in by_plain), None))
    }
