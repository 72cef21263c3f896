import json

import pyjson5
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem.agents import json_text
from gitmem.errors import GitmemError

KEYS = ["hooks", "internal", "entries", "gitmem"]

leaves = (
    st.none() | st.booleans() | st.integers(-99, 99) | st.text("a\"'\\/*{}[],: é\n", max_size=6)
)
names = st.sampled_from(["a", "b c", "//", '"'])
values = st.recursive(
    leaves, lambda v: st.lists(v, max_size=3) | st.dictionaries(names, v), max_leaves=4
)
objects = st.dictionaries(names, values, min_size=1)


@given(objects, objects, st.sampled_from([None, 2, 4, "\t"]), st.sampled_from(["\n", "\r\n"]))
def test_what_is_put_and_dropped_leaves_every_byte(outer, inner, indent, line_end):
    document = outer | {"hooks": inner | {"list": [inner]}}
    text = json.dumps(document, indent=indent).replace("\n", line_end)
    for keys in (KEYS, ["hooks", "list", 1], ["new", 0]):
        added = json_text.put(text, keys, outer)
        found = json.loads(added)
        for key in keys:
            found = found[key]
        assert found == outer
        assert json_text.put(added, keys, outer) == added
        dropped = json_text.drop(added, keys)
        assert dropped == text


@pytest.mark.parametrize(
    "text",
    [
        "// top\n{\n  // above\n  gateway: {port: 1}, // beside\n  'hooks': {a: 'it\\'s }',},\n}\n",
        "{ // after the brace\n  gateway: {}\n}",
        "\ufeff{\r\n\thooks: { /* nothing } yet */ },\r\n}\r\n",
        "{hooks: {internal: {entries: {other: {enabled: true}}}}} // end",
        "{\n  hooks: {\n    // none yet\n  },\n  url: 'http://x', n: +0x1F, m: .5\n}",
    ],
)
def test_json5_keeps_its_comments(text):
    added = json_text.put(text, KEYS, {"enabled": True})
    config = pyjson5.decode(added.lstrip("\ufeff"))
    assert config["hooks"]["internal"]["entries"]["gitmem"] == {"enabled": True}
    assert json_text.drop(added, KEYS) == text


def test_a_member_that_others_have_moved_is_dropped_soundly():
    text = "{\n  a: 1, // mine\n  gitmem: 2, b: 3, // also\n  last: 4\n}"
    assert pyjson5.decode(json_text.drop(text, ["gitmem"])) == {"a": 1, "b": 3, "last": 4}
    assert pyjson5.decode(json_text.drop(text, ["last"])) == {"a": 1, "gitmem": 2, "b": 3}


def test_another_shape_is_refused():
    with pytest.raises(GitmemError, match="hooks has an unexpected shape"):
        json_text.put('{"hooks": []}', KEYS, 1)
