import base64
import hashlib
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import tiktoken
from hypothesis import example, given
from hypothesis import strategies as st
from tiktoken_ext import openai_public

from gitmem import tokens


@pytest.fixture(scope="module")
def reference():
    """tiktoken's own o200k_base, with the download answered from the bundled vocabulary."""
    with closing(sqlite3.connect(f"{tokens.VOCABULARY.as_uri()}?immutable=1", uri=True)) as db:
        ranks = dict(db.execute("SELECT token, rank FROM ranks ORDER BY rank"))

    def download(_url, expected_hash):
        lines = (b"%s %d\n" % (base64.b64encode(token), rank) for token, rank in ranks.items())
        assert hashlib.sha256(b"".join(lines)).hexdigest() == expected_hash
        return ranks

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(openai_public, "load_tiktoken_bpe", download)
        encoding = tiktoken.Encoding(**openai_public.o200k_base())
    return lambda text: len(encoding.encode_ordinary(text))


AWKWARD = [
    *"aZ09 \t\r\n/'.,ſKéÉǅʰª¨\u0301\x85\xa0\u2028\x1c窑炉कि٣½🩷👍",
    "'s",
    "'LL",
    "the",
    " kiln",
]


@given(st.text() | st.lists(st.sampled_from(AWKWARD), max_size=30).map("".join))
@example("<|endoftext|> and <|endofprompt|>")
@example("area 4 m\udcb2")
@example("\U00011f04 is newer than Unicode 14")
@example("x" * 999 + " " + "窑" * 2000)
def test_counts_equal_tiktokens(reference, text):
    tokens._rank.cache_clear()  # Or a busy process would hand everything to tiktoken.
    assert tokens.count(text) == reference(text)


def test_bulk_text(reference):
    text = "The kiln reached 1,240 °C.\n\n" * 20_000
    assert tokens.count(text) == reference(text)


def test_a_million_spaces_do_not_panic(reference):
    assert tokens.count(" " * 2_000_000) == pytest.approx(10 * reference(" " * 200_000), rel=0.01)


def test_threads_may_count_at_once(reference):
    texts = [f"glaze{'qz' * (n % 20)} w{n:x}rd" for n in range(400)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(tokens.count, texts)) == list(map(reference, texts))


def test_short_texts_and_the_built_in_summariser_do_not_load_a_library():
    code = """
import sys
from gitmem.capture import builtin, model_summary
assert builtin.key_sentences(["Tomás fired the 窑炉 🩷 on Friday."], 50)
assert not {"tiktoken", "openai"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
