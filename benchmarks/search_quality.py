"""Evidence found by `gitmem search`, beside plain BM25 and grep, on LoCoMo and QMSum.

Each conversation goes through the real `backfill` into a memory of its own. Questions run the
real command line, inside this process to save a start-up for each.
"""

import gzip
import io
import json
import os
import re
import sqlite3
import sys
import tempfile
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean

import harness

from gitmem import cli, tokens
from gitmem.memory.memory import Memory
from gitmem.memory.read import View
from gitmem.recall.english import STOP_WORDS

BUDGET = 1_000
DATA = harness.SHARED / "data"


def locomo():
    """Conversations, each as its messages and its questions with the places of their evidence."""
    for path in sorted((DATA / "locomo").glob("*.messages.jsonl")):
        messages = read_lines(path.read_text())
        places = {message["id"]: place for place, message in enumerate(messages)}
        asked = read_lines(path.with_name(path.name.replace("messages", "questions")).read_text())
        yield messages, [(q["question"], {places[id_] for id_ in q["evidence"]}) for q in asked]


def qmsum():
    start = datetime(2024, 3, 4, 9, tzinfo=UTC)
    for meeting in read_lines(gzip.decompress((DATA / "qmsum-val.jsonl.gz").read_bytes()).decode()):
        messages = [
            {"id": place, "time": (start + timedelta(seconds=4 * place)).isoformat()}
            | {"role": "user", "speaker": turn["speaker"], "text": turn["content"]}
            for place, turn in enumerate(meeting["meeting_transcripts"])
        ]
        questions = [
            (q["query"], {n for a, b in q["relevant_text_span"] for n in range(int(a), int(b) + 1)})
            for q in meeting["specific_query_list"]
        ]
        yield messages, questions


def read_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def capture(messages, home):
    """A memory of these messages, and each one's place by its path and line."""
    root, chat = home / "memory", home / "chat.jsonl"
    home.mkdir(parents=True)
    chat.write_text("".join(json.dumps(message) + "\n" for message in messages))
    days = messages[0]["time"][:10], messages[-1]["time"][:10]
    harness.once([harness.GITMEM, "init", root, "--source", f"jsonl:{chat}"], home)
    harness.once([harness.GITMEM, "-C", root, "backfill", *days, "--yes"], home)
    return root, places_in(root, messages)


def places_in(root, messages):
    by_time = {datetime.fromisoformat(m["time"]): place for place, m in enumerate(messages)}
    view = View(Memory(root))
    items = (item for path in view.paths() for item in view.items(path) if item.kind == "message")
    return {(item.path, item.line): (by_time[item.time], item.text) for item in items}


def printed(root, *arguments):
    sys.argv = ["gitmem", "-C", str(root), "search", *arguments]
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()):
        assert cli.main() in (0, 1)
    return output.getvalue()


def by_gitmem(root, places, question):
    """Every hit takes one of the ten places, but only whole messages count as evidence."""
    hits = json.loads(printed(root, "--json", "--limit", "10", "--", question))
    top = [places[key][0] for hit in hits if (key := (hit["path"], hit["line"])) in places]
    text = printed(root, "--budget", str(BUDGET), "--", question)
    assert tokens.count(text) <= BUDGET
    keys, fitting = sorted(places), []
    for path, line, body in re.findall(r"(?m)^(\S+):(\d+).*\n((?:  .*\n)+)", text):
        if (path, int(line)) in places:
            shown = re.split(r"(?m)^  (?=\S)", body)[1:]
            for key, said in zip(keys[keys.index((path, int(line))) :], shown, strict=False):
                if " ".join(places[key][1].split()) in " ".join(said.split()):
                    fitting.append(places[key][0])
    return top, fitting


def by_bm25(database, question):
    words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
    return [row for (row,) in database.execute("SELECT rowid FROM t(?) ORDER BY rank", [words])]


def by_grep(messages, question):
    """As `grep -iF` with each word that is not a stop word: every match, in file order."""
    words = set(re.findall(r"\w+", question.lower())) - STOP_WORDS
    return [at for at, m in enumerate(messages) if any(w in m["text"].lower() for w in words)]


def cut(ranked, messages):
    """The top ten, and what fits the budget with a date and a speaker but no path."""
    fitting, left = [], BUDGET
    for place in ranked:
        message = messages[place]
        left -= tokens.count(f"{message['time'][:10]} {message['speaker']}: {message['text']}\n")
        if left < 0:
            break
        fitting.append(place)
    return ranked[:10], fitting


def measure(conversations, scratch):
    results = defaultdict(list)
    for number, (messages, questions) in enumerate(conversations):
        root, places = capture(messages, scratch / str(number))
        database = sqlite3.connect(":memory:")
        database.execute("CREATE VIRTUAL TABLE t USING fts5(text, tokenize = 'porter unicode61')")
        rows = enumerate(f"{message['speaker']}: {message['text']}" for message in messages)
        database.executemany("INSERT INTO t (rowid, text) VALUES (?, ?)", rows)
        for question, evidence in questions:
            for method, lists in {
                "gitmem": by_gitmem(root, places, question),
                "plain BM25": cut(by_bm25(database, question), messages),
                "grep": cut(by_grep(messages, question), messages),
            }.items():
                top, fitting = (len(evidence & set(found)) / len(evidence) for found in lists)
                results[method].append((top, fitting, top > 0))
    return results


def main():
    if not DATA.is_dir():
        raise SystemExit(f"The data sets are not in {DATA}.")
    with tempfile.TemporaryDirectory() as folder:
        environment = harness.environment(Path(folder))
        os.environ.clear()
        os.environ.update(environment)
        for name, conversations in (("LoCoMo", locomo()), ("QMSum", qmsum())):
            results = measure(conversations, Path(folder, name))
            title = f"{name}, {len(results['gitmem'])} questions"
            print(f"{title:24}{'top ten':>14}{'1,000 tokens':>14}{'any in ten':>14}")
            for method, rows in results.items():
                figures = "".join(f"{mean(column):14.1%}" for column in zip(*rows, strict=True))
                print(f"  {method:22}{figures}")


if __name__ == "__main__":
    main()
