# What monty lacks of Python. dialect/rewrite.rs puts calls of these into a script.

_SETS = (set, frozenset)


def _update(target, op, other):
    """`target op= other`, which changes a set, a dictionary or a list in place."""
    kind = type(target)
    if op == "+":
        target += list(other) if kind is list else other
        return target
    is_table = isinstance(target, dict)
    if op == "|" and (kind is set and isinstance(other, _SETS) or is_table and kind.__name__ != "Counter"):
        target.update(other)
        return target
    if op == "|":
        result = target | other
    elif op == "&":
        result = target & other
    elif op == "^":
        result = target ^ other
    elif op == "-":
        result = target - other
    else:
        result = target * other
    if kind is set or is_table:
        target.clear()
        target.update(result)
    elif kind is list:
        target.clear()
        target.extend(result)
    else:
        return result
    return target


def _compare(left, op, right):
    if isinstance(left, _SETS) and isinstance(right, _SETS):
        within = left.issubset(right) if op[0] == "<" else right.issubset(left)
        return within and (op[-1] == "=" or len(left) != len(right))
    if op == "<":
        return left < right
    if op == "<=":
        return left <= right
    return left > right if op == ">" else left >= right


def _until(reader, produce, *default):
    """`any`, `all` or `next` of a generator expression, which runs only as far as the answer."""
    found = []

    def give(item):
        if reader is next or bool(item) == (reader is any):
            found.append(item)
            raise SystemExit

    if not (reader is any or reader is all or reader is next):
        raise NotImplementedError("only the built-in any, all and next take a generator expression")
    try:
        produce(give)
    except SystemExit:
        if not found:
            raise
    return next(iter(found), *default) if reader is next else bool(found) == (reader is any)


# Monty's own versions of these five make a list at once, so they would miss later changes.


class enumerate:
    def __init__(self, iterable, start=0):
        self.items = iter(iterable)
        self.count = start

    def __iter__(self):
        return self

    def __next__(self):
        item = next(self.items)
        self.count += 1
        return self.count - 1, item


class zip:
    def __init__(self, *iterables):
        self.sources = [iter(iterable) for iterable in iterables] or [iter(())]

    def __iter__(self):
        return self

    def __next__(self):
        return tuple([next(source) for source in self.sources])


class map:
    def __init__(self, function, *iterables):
        self.function = function
        self.sources = [iter(iterable) for iterable in iterables]

    def __iter__(self):
        return self

    def __next__(self):
        return self.function(*[next(source) for source in self.sources])


class filter:
    def __init__(self, function, iterable):
        self.test = bool if function is None else function
        self.items = iter(iterable)

    def __iter__(self):
        return self

    def __next__(self):
        while True:
            item = next(self.items)
            if self.test(item):
                return item


class reversed:
    def __init__(self, sequence):
        if isinstance(sequence, _SETS) or hasattr(sequence, "__next__"):
            raise TypeError(f"'{type(sequence).__name__}' object is not reversible")
        self.items = sequence if isinstance(sequence, (list, range)) else tuple(sequence)
        self.left = len(self.items)

    def __iter__(self):
        return self

    def __next__(self):
        if not 0 < self.left <= len(self.items):
            self.left = 0
            raise StopIteration
        self.left -= 1
        return self.items[self.left]


