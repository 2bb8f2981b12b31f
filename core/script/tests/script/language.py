# Each assertion holds in CPython too: `python3 language.py` says so.
from collections import Counter, defaultdict, deque
from dataclasses import dataclass


def sets_change_in_place():
    live = alias = {1, 2}
    live |= {3}
    live -= {1}
    live &= {2, 3, 4}
    live ^= frozenset({2, 5})
    assert alias == {3, 5} and live is alias
    live -= live
    assert alias == set()
    frozen = before = frozenset({1})
    frozen |= {2}
    assert before == {1} and frozen == {1, 2}


class Box:
    def __init__(self):
        self.items = set()


def targets_are_evaluated_once():
    calls = []

    def noted(value):
        calls.append(value)
        return value

    box, table = Box(), defaultdict(set)
    inside, entry = box.items, table["a", 1]
    (noted(box)).items |= {  # a comment
        1,
    }
    if calls: noted(table)[noted("a"),
                           1] |= {2}; table["b"] |= {3}
    assert inside == {1} and entry == {2} and table["b"] == {3} and len(calls) == 3


def other_things_update_as_they_should():
    table = same = {"a": 1}
    table |= {"b": 2}
    items = twin = [1]
    items *= 2
    number = 6
    number -= len(items)
    number *= 3
    number |= len(items)
    assert (same, twin, number) == ({"a": 1, "b": 2}, [1, 1], 14)
    items += (2,)
    items += {3}
    text = "a"
    text += "b"
    assert (twin, text) == ([1, 1, 2, 3], "ab")
    counts = kept = Counter("aab")
    counts |= Counter("abbb")
    assert kept == Counter("aabbb")
    counts -= Counter("ab")
    assert kept == Counter("abb")


def sets_compare():
    small, large = {1}, frozenset({1, 2})
    assert small <= large and small < large and large >= small and large > small and small <= small
    assert not (small < small or large <= small or {3} >= small)
    one, two = "a", "b"
    if(one) < two:
        return
    assert False


def generators_stop_early():
    seen = []

    def test(x):
        seen.append(x)
        return x >= 2

    assert any(test(x) for x in range(9)) and seen == [0, 1, 2], (
        "it goes on")
    assert not all((test(x) for x in [5, 1, 7])) and seen[3:] == [5, 1]
    assert next((x * y for x, y in [(1, 2), (3, 4)]
                 if test(x)), None) == 12
    assert next((x for x in []), "none") == "none"
    assert [x for x in range(4) if all(any(y > z for z in range(x)) for y in [1, 2])] == [1, 2, 3]
    assert all(x for x in []) and not any(x for x in [])
    assert sum(x for x in range(4)) == 6 and max(*(x for x in "ab")) == "b"


def iterators_are_lazy():
    work = [0]
    for at, item in enumerate(work):
        if at < 2:
            work.append(item + 1)
    assert work == [0, 1, 2]
    done = set()
    for item in filter(lambda x: x not in done, [1, 1, 2]):
        assert item not in done
        done.add(item)
    pairs = zip("ab", [1, 2, 3])
    assert next(pairs) == ("a", 1) and dict(pairs) == {"b": 2} and list(pairs) == []
    assert sorted(map(abs, [-2, 1])) == [1, 2] and ",".join(map(str, reversed(work))) == "2,1,0"
    assert list(reversed({"a": 1, "b": 2})) == ["b", "a"] and list(reversed(deque([1, 2]))) == [2, 1]
    first, second = map(max, [1, 5], [2, 3])
    assert (first, second) == (2, 5) and 2 in reversed(range(3))


@dataclass(frozen=True)
class Value:
    number: int


def names_of_the_mirror_are_free():
    assert Value(1) == Value(1) and len({Value(1), Value(1)}) == 1


def run(function):
    sets_change_in_place()
    targets_are_evaluated_once()
    other_things_update_as_they_should()
    sets_compare()
    generators_stop_early()
    iterators_are_lazy()
    names_of_the_mirror_are_free()
    print("all hold")


if __name__ == "__main__":
    run(None)
