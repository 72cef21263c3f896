"""Two versions of something, side by side: what stayed, and what is a rewording of what."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher

from gitmem.files import facts

_COMMON = 50  # a word in more texts than this says little about which one is meant
_SHORT = 40  # characters; in so few words, a typo would look like another text


def split_lines(text: str) -> list[str]:
    """As git counts them: `str.splitlines` also breaks at other characters."""
    return text.removesuffix("\n").split("\n") if text else []


def aligned(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """The position in `new` of each element of `old` that stayed."""
    shorter = min(len(old), len(new))
    start = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    end = next((at for at in range(shorter - start) if old[~at] != new[~at]), shorter - start)
    kept = {at: at for at in range(start)}
    middle = SequenceMatcher(None, old[start : len(old) - end], new[start : len(new) - end])
    for was, now, size in middle.get_matching_blocks():
        kept.update((start + was + step, start + now + step) for step in range(size))
    return kept | {len(old) - back: len(new) - back for back in range(end, 0, -1)}


class Rewordings:
    """Finds the one among some texts that has most of another's words."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._gists = [facts.gist(text) for text in texts]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for at, gist in enumerate(self._gists):
            for word in set(gist):
                self._holders[word].append(at)

    def of(self, text: str) -> int | None:
        gist = facts.gist(text)
        wanted = set(gist)
        holders = sorted((self._holders.get(word, []) for word in wanted), key=len)
        votes = Counter(at for each in holders for at in each[:_COMMON])
        for at, _ in votes.most_common(3):
            if 2 * len(wanted.intersection(self._gists[at])) > len(wanted):
                return at
            one, other = " ".join(gist), " ".join(self._gists[at])
            if max(len(one), len(other)) < _SHORT and _is_typo(one, other):
                return at
        return None


def _is_typo(one: str, other: str) -> bool:
    return SequenceMatcher(None, one, other).ratio() > 0.85
