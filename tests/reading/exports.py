"""Files as other products export them, for tests and as the fuzzers' first inputs."""

import io
import zipfile

import pyarrow as pa
from pyarrow import parquet

UNIVERSAL_ANALYTICS = """\
# ----------------------------------------
# All Web Site Data
# Search Terms
# 20270101-20270131
# ----------------------------------------

Search Term,Total Unique Searches,Results Pageviews / Search,% Search Exits
(not set),"9,000",1.00,10.00%
red sofa,"1,200",1.20,12.50%
(other),700,1.00,1.00%
lamp,7,1.00,0.00%
,"10,907",1.10,11.00%

Day Index,Total Unique Searches
1/1/27,400
1/2/27,500
,900
"""
_DAYS = "".join(f"{day:04},{day + 5}\n" for day in range(40))
GA4 = f"""\
# ----------------------------------------
# Events: search
# Account: Shop
# ----------------------------------------
# 
# Start date: 20270101
# End date: 20270131
Nth day,Event count
{_DAYS}
# 
# Start date: 20270101
# End date: 20270131
Search term,Event count,Total users
(not set),9000,8000
red sofa,2000,1200
lamp,30,7

# 
# Start date: 20270101
Country,Event count,Total users
France,900,800
"""  # noqa: W291
COUNTED = {
    "universal analytics": UNIVERSAL_ANALYTICS,
    "ga4": GA4,
    "ga4 exploration": "# ---\n# Shop\n# ---\n\nSearch term,Active users\n,1207,Grand total\n"
    "red sofa,1200\nlamp,7\n",
    "search console": "Top queries,Clicks,Impressions,CTR,Position\n"
    "red sofa,1200,90000,1.33%,4.2\nlamp,7,100,7%,9\n",
    "matomo": "Label,Searches,Search Results pages,% Search Exits\n"
    "red sofa,1200,1.2,12%\nlamp,7,1,0%\nOthers,5000,1,3%\n",
    "matomo api": "label,nb_visits,nb_hits,sum_time_spent,exit_nb_visits\n"
    "red sofa,1200,1400,900,3\nlamp,7,8,20,0\n",
    "magento report": "ID,Search Query,Store,Results,Hits\n"
    "4,red sofa,Default Store View,12,1200\n9,lamp,Default Store View,80,7\n",
    "magento terms": "Search Query,Store,Results,Uses,Redirect URL\n"
    "red sofa,Default,12,1200,\nlamp,Default,80,7,\n",
    "shopify": "original_query,results_returned,total_searches\nred sofa,true,1200\nlamp,true,7\n",
    "algolia api": '{"searches": [{"search": "red sofa", "count": 1200, "nbHits": 12},'
    '{"search": "", "count": 9000, "nbHits": 500}, {"search": "lamp", "count": 7, "nbHits": 80}]}',
    "algolia": "search,count,nbHits\n<empty search>,9000,500\nred sofa,1200,12\nlamp,7,80\n",
}
FEED = """\
<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0">
<channel>
<title>The shop</title>
<item>
  <g:id>1</g:id>
  <g:title>Café table &amp; chairs</g:title>
  <g:price>90 EUR</g:price>
  <g:google_product_category>6392</g:google_product_category>
  <g:product_type>Garden &gt; Tables</g:product_type>
  <g:product_type>Sale</g:product_type>
  <g:shipping><g:price>5 EUR</g:price></g:shipping>
</item>
<item><g:id>2</g:id><title><![CDATA[Lamp <3]]></title><g:brand>Acme</g:brand></item>
</channel>
</rss>
"""


def zipped(**files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(f"{name}.csv"), text)
    return data.getvalue()


def as_parquet(**columns):
    data = io.BytesIO()
    parquet.write_table(pa.table(columns), data, row_group_size=1)
    return data.getvalue()


def archives():
    return [
        zipped(Queries=COUNTED["search console"], Pages="a"),
        as_parquet(query=["a", "b"], user=[{"id": 1}, None], time=pa.array([1, 2], pa.date32())),
        as_parquet(title=["a"], categories=[["b"]], count=[1.5]),
    ]
