"""The usual names of columns and fields."""

import re
from collections.abc import Iterable

# Best first. Only `segment` names a segment: a Country column mustn't hide searches by surprise.
_USUAL_NAMES = {
    "query": "query searchquery searchterm searchterms userquery querytext searchtext searchphrase "
    "searchstring searchkeyword searchkeywords sitesearchkeyword originalquery queries "
    "searchqueries topqueries keyword keywords querystring term terms q search phrase suchbegriff "
    "suchanfrage häufigstesuchanfragen requête recherche termederecherche consulta búsqueda",
    "user": "user userid username uid anonid anonymousid userpseudoid distinctid usertoken visitor "
    "visitorid idvisitor fullvisitorid clientid customerid memberid personid profileid shopperid "
    "useremail customeremail email emailaddress accountid account accountname customer member "
    "login benutzer sessionid session sid cookie cookieid deviceid clientip ipaddress ip "
    "remoteaddr",
    "time": "time timestamp datetime querytime searchtime eventtime eventtimestamp createdat "
    "searchedat createddate createdtime createdon datecreated creationdate creationtime occurredat "
    "loggedat receivedat servertime ts date searchdate querydate eventdate created day datum "
    "zeitstempel",
    "segment": "segment",
    "hits": "results hits resultcount resultscount numresults numberofresults totalresults "
    "searchresults totalhits hitcount numhits nbhits numfound resultsreturned",
    "id": "id searchid requestid eventid",
    "category": "category categoryname searchcategory sitesearchcategory producttype "
    "productcategory googleproductcategory categories department queryclass kategorie catégorie "
    "categoría",
    "picked": "picked qgpicked",
    "event": "event eventtype eventname action actionname type",
    "count": "count searches searchcount totalsearches totaluniquesearches uniquesearches "
    "numberofsearches querycount cnt occurrences frequency freq users totalusers activeusers "
    "nbvisits uses popularity popularityscore weight volume searchvolume anzahl total n",
    "title": "title productname producttitle name text document abstract description",
}
_NAMES = {role: names.split() for role, names in _USUAL_NAMES.items()}
# Analytics tools' measures. They count searches only beside a column that is named like a query.
_MEASURES = ("eventcount", "sessions", "clicks", "klicks")
_PRODUCT_COLUMNS = frozenset(
    {"sku", "variantsku", "price", "variantprice", "gtin", "upc", "ean", "mpn", "availability"}
)
# Beside a name or a title, these say whom to ask and not who searched.
_CONTACTS = re.compile(r".*email.*|account.*|customer|member|login")
_WHO_OR_WHEN = re.compile(r"user|visitor|member|customer|person|account|session|mail|date$|stamp$")
# These are about the search or its results, whatever they hold.
_ASIDES = frozenset({"queryid", "rank", "position", "page", "language", "locale"})
_DECORATION = re.compile(r"\([^()]*\)|[\W_]")


def plain_name(name: str) -> str:
    """`Search Term`, `search_term` and `Search term (all)` are one name."""
    return _DECORATION.sub("", name[:100]).lower()


def usual_roles(names: Iterable[str]) -> dict[str, str]:
    """For each role that one of `names` usually has, the likeliest of them."""
    by_plain = {plain_name(name): name for name in reversed(list(names))}
    roles = {
        role: by_plain[best]
        for role, usual in _NAMES.items()
        if (best := next((name for name in usual if name in by_plain), None))
    }
    if "label" in by_plain and "count" in roles and not roles.keys() & {"query", "title"}:
        roles["query"] = by_plain["label"]  # Matomo
    if "query" in roles and "count" not in roles:
        # In Magento's report, Hits beside Results is how often it was searched.
        measures = ("hits", *_MEASURES) if "results" in by_plain else _MEASURES
        measure = next((name for name in measures if name in by_plain), None)
        if measure and "user" not in roles:
            roles["count"] = by_plain[measure]
    if "query" not in roles and "title" in roles:
        if _CONTACTS.fullmatch(plain_name(roles.get("user", ""))):
            del roles["user"]
        roles.pop("hits", None)
        roles.pop("event", None)
    return roles


def is_named(role: str, name: str) -> bool:
    plain = plain_name(name)
    return plain in _NAMES[role] or (role, plain) == ("query", "label")


def seed_roles(names: Iterable[str]) -> dict[str, str]:
    """As `usual_roles`, but a product's keywords aren't searches, and its weight is no count."""
    names = list(names)
    roles = usual_roles(names)
    is_searched = "query" in roles and not plain_name(roles["query"]).endswith("s")
    if "title" in roles and not is_searched and _PRODUCT_COLUMNS & set(map(plain_name, names)):
        return {role: roles[role] for role in ("title", "category", "segment") if role in roles}
    return roles


def is_aside(name: str) -> bool:
    return plain_name(name) in _ASIDES


def may_tell_who_or_when(name: str) -> bool:
    return bool(_WHO_OR_WHEN.search(plain_name(name)))
