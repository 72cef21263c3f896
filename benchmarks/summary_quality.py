"""How much the built-in summary keeps, and how fast it is.

    python benchmarks/summary_quality.py LOCOMO_FOLDER

The folder holds N.messages.jsonl (gitmem's `jsonl` source format) and N.questions.jsonl. Each
LoCoMo session is one window. "Answer words" is the mean, over the questions, of the share of an
answer's content words, among those in its evidence turns, that the summary keeps from those turns.
Sizes are o200k_base tokens, with the summary's speaker labels counted and the input's not.
"""

import json
import random
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from statistics import mean

from gitmem import tokens
from gitmem.capture import builtin
from gitmem.capture.sentences import sentences
from gitmem.capture.summary import Background
from gitmem.files.message import Message

STOP_WORDS = """a an and are as at be by for from had has have he her his i in is it its my of on or
s she that the their them they this to was we were with"""

Window = list[Message]


def windows(path: Path) -> list[Window]:
    sessions = defaultdict(list)
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        when = datetime.fromisoformat(row["time"])
        message = Message(row["id"], when, row["role"], row["text"], "chat", row["speaker"])
        sessions[row["id"].partition(":")[0]].append(message)
    return list(sessions.values())


def content_words(text: object) -> set[str]:
    return set(re.findall(r"\w+", str(text).lower())) - set(STOP_WORDS.split())


def built_in(window: Window) -> str:
    return builtin.summarise(window, Background()).text


def opening_sentences(window: Window, shuffle: bool = False) -> str:
    found = [sentence for message in window for sentence in sentences(message.text)]
    if shuffle:
        random.Random(0).shuffle(found)
    room = 0.15 * sum(tokens.count(message.text) for message in window)
    return "\n".join(s for s in found if (room := room - tokens.count(s)) >= 0)


def random_sentences(window: Window) -> str:
    return opening_sentences(window, shuffle=True)


def answers_kept(questions: Path, said: dict[str, str], kept: dict[str, str]) -> Iterator[float]:
    for question in map(json.loads, questions.read_text(encoding="utf-8").splitlines()):
        evidence = question["evidence"]
        wanted = content_words(question["answer"]) & content_words([said[id] for id in evidence])
        if wanted:
            yield len(wanted & content_words([kept[id] for id in evidence])) / len(wanted)


def measure(folder: Path, summarise: Callable[[Window], str]) -> tuple[float, float]:
    """The share of answer words kept, and the share of tokens used."""
    shares: list[float] = []
    used = whole = 0
    for path in sorted(folder.glob("*.messages.jsonl")):
        said, kept = {}, {}
        for window in windows(path):
            summary = summarise(window)
            picked = sentences(re.sub(r"(?m)^- \w+: ", "", summary))
            used += tokens.count(summary)
            for message in window:
                whole += tokens.count(message.text)
                said[message.id] = message.text
                kept[message.id] = " ".join(s for s in picked if s.rstrip(".…") in message.text)
        shares += answers_kept(
            path.with_name(path.name.replace("messages", "questions")), said, kept
        )
    return mean(shares), used / whole


def seconds_for_2000_windows(folder: Path) -> float:
    messages = [m for path in folder.glob("*.messages.jsonl") for w in windows(path) for m in w]
    length = 10_000 * len(messages) // sum(len(message.text) for message in messages)
    starts = random.Random(0).choices(range(len(messages) - length), k=2000)
    began = time.process_time()
    for start in starts:
        built_in(messages[start : start + length])
    return time.process_time() - began


def main(folder: Path) -> None:
    print(f"2,000 windows of 10 KB: {seconds_for_2000_windows(folder):.1f} s of CPU")
    for method in (random_sentences, opening_sentences, built_in):
        kept, size = measure(folder, method)
        print(f"{method.__name__:18} {kept:.1%} of answer words in {size:.1%} of the tokens")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
