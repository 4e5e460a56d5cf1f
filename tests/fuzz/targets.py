"""What each group of parsers promises for any bytes, and the inputs that a fuzzer starts from."""

import contextlib
import tempfile
from pathlib import Path

from stream.core.errors import QuerygramError
from stream.core.search import MAX_QUERY_CHARS, MAX_SEGMENT_CHARS, Drop
from stream.core.settings import Settings
from stream.reading.files import LogFile
from stream.reading.messages import format_hint, message_reader
from stream.reading.seeds import seed_rows
from stream.rules.personal import holds_personal_data
from stream.text.keystrokes import is_typed_on
from stream.text.tokenizer import Tokenizer, TooDeepError
from tests.reading import exports, front_end_lines, server_lines

_MESSAGE_SETTINGS = [
    Settings(),
    Settings(format="text"),
    Settings(query_field="params.q", user_field="who.0", timezone="Europe/Paris"),
    Settings(time_format="%d/%m/%Y %H:%M"),
]
_SERVER_SETTINGS = [
    *(Settings(format=name) for name in server_lines.EXAMPLES),
    Settings(format="elasticsearch", user_field="id", index_segments={"s*": "en"}),
]
_FILE_SETTINGS = [Settings(), Settings(query_field="2", user_field="1"), Settings(query_field="q")]
_TOKENIZERS = [Tokenizer("en", "plain"), Tokenizer("tr", "plain"), Tokenizer("en", "expert")]


def _check_row(row):
    if isinstance(row, Drop):
        assert row.detail.isprintable() and len(row.detail) < 1000
        return
    assert row.query.strip() and len(row.query) <= MAX_QUERY_CHARS
    assert row.segment.isprintable() and 0 < len(row.segment) <= MAX_SEGMENT_CHARS
    assert row.time_ms is None or abs(row.time_ms) < 2**63
    assert row.hits is None or row.hits >= 0
    f"{row.query}{row.user}{row.id}".encode()


def _reading(all_settings):
    readers = [message_reader(settings) for settings in all_settings]

    def check(data):
        for read in readers:
            _check_row(read(data))
        assert (format_hint(data, all_settings[len(data) % len(readers)]) or "").isprintable()

    return check


def _check_file(data):
    settings = _FILE_SETTINGS[data[0] % len(_FILE_SETTINGS) if data else 0]
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(data[1:])
        with contextlib.suppress(QuerygramError), LogFile(file.name, settings) as log:
            for row in log.rows():
                _check_row(row)
        with contextlib.suppress(QuerygramError):
            assert all(row.text for row in seed_rows(file.name, settings))


def _check_text(data):
    text = data.decode(errors="ignore")
    holds_personal_data(text)
    for tokenizer in _TOKENIZERS:
        with contextlib.suppress(TooDeepError):
            grams = tokenizer.grams(text, 3)
            assert len(set(grams)) == len(grams)
            assert not any(char < " " and char != "\t" for gram in grams for char in gram)
            typed = tokenizer.typed(text)
            typed.head(len(typed.words))
    is_typed_on(text[: len(text) // 2], text[len(text) // 2 :])


_MESSAGES = [
    '{"query":"a b","user":"u","time":"2027-01-02T10:00:00Z","segment":"s","hits":1,"id":1}',
    '{"query":"a","user":null,"time":1798884000.5,"hits":"1,200"}',
    '{"query":"a","time":"Sat, 02 Jan 2027 10:00:00 GMT+2"}',
    '{"params":{"q":["a"]},"who":[1],"time":"02.01.2027 10:00"}',
    server_lines.filebeat('{"query":"a"}'),
    "[tiab] plain text",
]
_SERVER_LINES = [
    *(line for lines in server_lines.EXAMPLES.values() for line in lines),
    server_lines.solr("q=title:(a+b)^2+AND+-id:[1+TO+2]"),
    server_lines.solr('json={"query":"a"}'),
    server_lines.vector(server_lines.access(r"/search?q=\xC3\xA9")),
    *(text.splitlines()[-1] for text in front_end_lines.LOGS.values()),
    "#Fields: date time cs-uri-stem cs-uri-query",
    server_lines.slow_text({"query": {"match_none": {}}}, shards=2),
    '{"remote":"::1","method":"GET","path":"/search?q=a","code":"200","agent":"x"}',
]
_FILES = [
    '\0Title\n\nDate,Time,User,Query,Hits\n13/01/2027,9:00 PM,u,"a\nb",1\n01/02/2027,9:01,v,c,0\n',
    "\0sep=;\nSearch term;Count;Segment;id\na;1.200;s;1\nTotal;1.200;;\n",
    '\0time\tq\n46000.5\t"a\n20270102\tb"\n',
    '\1s1,,"a, b"\ns2,,"c"\n',
    '\0[{"term": "a", "ts": "13/01/2027"},\n"b"]',
    '\2{"q":"a","count":3,"uid":1}\n{"q":"b"}\n',
    "\0a\nb, c\n",
    *("\0" + line for line in _SERVER_LINES),
]
_EXPORTS = [
    *exports.COUNTED.values(),
    *front_end_lines.LOGS.values(),
    exports.FEED,
    '"name","sku"\n"a 17\\", b", \n',
]
_TEXTS = [
    "<b class=x>AT&amp;T</b> 205/55 5' x 7' 50% &#xAE; $20 \"a 4\" とうk",
    "Café crème c++ covid-19 5.5mm o'neill İstanbul ",
    "北京天气 한국어 สวัสดี",
    '("heart failure"[MeSH] OR cardi*[tiab]) AND NOT title:(a b)^2~3',
    "exp Heart/\n(a adj3 b$).ti,ab.\nor/1-2\n#1 AND #2",
    "a@b.org +1 202 555 0143 4111 1111 1111 1111 10.1000/182",
]

TARGETS = {
    name: (check, [text.encode() for text in texts])
    for name, check, texts in [
        ("messages", _reading(_MESSAGE_SETTINGS), _MESSAGES),
        ("servers", _reading(_SERVER_SETTINGS), _SERVER_LINES),
        ("files", _check_file, _FILES),
        ("exports", _check_file, ["\0" + text for text in _EXPORTS]),
        ("text", _check_text, _TEXTS),
    ]
}
TARGETS["archives"] = _check_file, [b"\0" + data for data in exports.archives()]
