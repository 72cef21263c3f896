"""Coverage, false alarms and speed of the secrets detector: python benchmarks/secret_detection.py

The corpus, the notes and LoCoMo are read from ../shared. The cases in secret_cases/ were written
and labelled by a model that had seen neither the rules nor the corpus. In them, ⟦…⟧ marks a
secret, and a template such as «a32» becomes random characters when the benchmark runs.
The seventh was written with the rules in view, to look for what they miss.
The rules were improved on the "tuned" files, so only an "unseen" file estimates real accuracy.
Rename it once a rule has been changed to fit it.
"""

import json
import random
import re
import string
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

from detect_secrets.core.scan import scan_file
from detect_secrets.settings import default_settings

from gitmem.secrets import find, redact

HERE = Path(__file__).resolve().parent
SHARED = HERE.parent.parent / "shared"
ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = {
    "a": ALPHANUMERIC,
    "h": "0123456789abcdef",
    "H": "0123456789ABCDEF",
    "u": ALPHANUMERIC + "-_",
    "b": ALPHANUMERIC + "+/",
    "d": string.digits,
    "U": string.ascii_uppercase + string.digits,
    "l": string.ascii_lowercase + string.digits,
    "w": string.ascii_lowercase,
    "p": ALPHANUMERIC + "!@#$%^&*-_",
}
FILLINGS = 5
# Each is repeated into one long line or block, aimed at one of the rules.
HOSTILE = [
    "a", "aB3", "aB3/", "a.", "a-", "A_", "1", " ", "\n", "\\", '"', "'", "|", "密码", "sk-", "eyJ",
    "ghp_", "://a:", "://a:b@", "@tcp(", "//hook/", "password", "password ", "password=",
    'password:"', "password=aB3!", "password?\n", "password:\naB3!xyz9\n", "|password", "key_",
    "|a|password|\n", "a,password\n", "pin 1", "seed oak ", "login a/", "curl -u ", "mysql -p",
    "cookie a", "cookie a=", "machine login ", "BEGIN PRIVATE KEY", "-END PRIVATE KEY", "MC4CAQAw",
    "MC4CAQAw ", "[REDACTED:", "\x1b[", "token is aB3dE6gH9jK2mN5pQ8 ",
    "Ab1", "Fern47 ", "Fernrock47 login ", "a@b.c ", "user a1aaaa ", "_a", "key_x=", "1.1:80:a:",
]  # fmt: skip


class Case(NamedTuple):
    text: str
    secrets: list[range]


def filled(template: str, rng: random.Random) -> Case:
    def fill(match: re.Match[str]) -> str:
        if match[0] == "«uuid»":
            return str(uuid.UUID(int=rng.getrandbits(128), version=4))
        return "".join(rng.choices(ALPHABETS[match[1]], k=int(match[2])))

    text, secrets = "", []
    marked = re.sub(r"«(?:uuid|([ahHubdUlwp])(\d+))»", fill, template)
    for index, part in enumerate(re.split("[⟦⟧]", marked)):
        if index % 2:
            secrets.append(range(len(text), len(text) + len(part)))
        text += part
    return Case(text, secrets)


def written_cases(path: Path) -> list[Case]:
    rng = random.Random(1)
    lines = path.read_text(encoding="utf-8").splitlines()
    return [filled(json.loads(line)["text"], rng) for line in lines for _ in range(FILLINGS)]


def corpus_cases() -> list[Case]:
    output = subprocess.check_output([sys.executable, SHARED / "tools/secret_corpus.py"])
    cases = []
    for item in map(json.loads, output.splitlines()):
        starts = [(item["text"].index(secret), len(secret)) for secret in item["secrets"]]
        cases.append(Case(item["text"], [range(start, start + size) for start, size in starts]))
    return cases


def is_covered(case: Case) -> bool:
    """Whether no character of any secret is left, spaces and (escaped) line breaks aside."""
    text = case.text.replace("\\n", "  ")
    removed = {at for finding in find(case.text) for at in range(finding.start, finding.end)}
    return all(at in removed or text[at].isspace() for span in case.secrets for at in span)


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)} ({sum(outcomes) / len(outcomes):.1%})"


def report_accuracy(name: str, cases: list[Case]) -> None:
    covered = [is_covered(case) for case in cases if case.secrets]
    alarms = [bool(find(case.text)) for case in cases if not case.secrets]
    print(f"{name}: covered whole {share(covered)}, false alarms {share(alarms)}")


def megabytes_per_second(scan: Callable[[Path], object], paths: list[Path]) -> float:
    start = time.process_time()
    for path in paths:
        scan(path)
    return sum(path.stat().st_size for path in paths) / 1e6 / (time.process_time() - start)


def report_speed() -> None:
    with tempfile.TemporaryDirectory() as folder:
        notes = Path(folder, "notes")
        subprocess.run([sys.executable, SHARED / "tools/make_notes.py", notes], check=True)
        paths = sorted(notes.iterdir())
        ours = megabytes_per_second(lambda path: redact(path.read_text(encoding="utf-8")), paths)
        with default_settings():
            theirs = megabytes_per_second(lambda path: list(scan_file(str(path))), paths[:30])
    print(f"Notes: {ours:.1f} MB/s, detect-secrets {theirs:.2f} MB/s ({ours / theirs:.0f} times)")


def report_hostile() -> None:
    def seconds(unit: str, size: int) -> float:
        start = time.process_time()
        redact(unit * (size // len(unit)))
        return time.process_time() - start

    times = {unit: (seconds(unit, 25_000), seconds(unit, 100_000)) for unit in HOSTILE}
    slowest = max(times, key=lambda unit: times[unit][1])
    small, large = times[slowest]
    print(
        f"Slowest of {len(HOSTILE)} hostile inputs, {slowest!r} repeated: {0.1 / large:.2f} MB/s; "
        f"4 times the size takes {large / small:.1f} times as long"
    )


def report_alarms(name: str, texts: Iterable[str]) -> None:
    sizes, counts = zip(*((len(text.encode()), len(find(text))) for text in texts), strict=True)
    print(f"{name}: {sum(counts)} findings in {len(sizes)} texts, {sum(sizes) / 1e6:.1f} MB")


def locomo_messages() -> Iterable[str]:
    for path in sorted(SHARED.glob("data/locomo/*.messages.jsonl")):
        yield from (json.loads(line)["text"] for line in path.read_bytes().splitlines())


def technical_prose() -> Iterable[str]:
    from pydoc_data.topics import topics

    yield from topics.values()
    yield from (package.read_text("METADATA") or "" for package in distributions())


def main() -> None:
    report_accuracy("Development corpus", corpus_cases())
    for path in sorted(HERE.glob("secret_cases/*.jsonl")):
        report_accuracy(f"Cases, {path.stem} ({FILLINGS} fillings each)", written_cases(path))
    report_speed()
    report_hostile()
    report_alarms("LoCoMo", locomo_messages())
    report_alarms("Python's language reference and installed packages' READMEs", technical_prose())


if __name__ == "__main__":
    main()
