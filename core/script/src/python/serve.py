# Does the requests of interpreter.rs, by calling the parts that the script defines.

# The values of an analysis stay here, and the solver knows them by number.
_held = []
_numbers = {}


def _copied(value):
    """A script may change what it is given, and what it has returned."""
    if isinstance(value, dict):
        copy = value.copy()
        for key, item in value.items():
            copy[key] = _copied(item)
        return copy
    if isinstance(value, list):
        return [_copied(item) for item in value]
    return value.copy() if isinstance(value, set) else value


def _frozen(value):
    if isinstance(value, dict):
        return "dict", frozenset([(key, _frozen(item)) for key, item in value.items()])
    if isinstance(value, list):
        return "list", tuple([_frozen(item) for item in value])
    return frozenset(value) if isinstance(value, set) else value


def _in_order(items):
    """Things of the IR in the order of their making, and then all else by its text."""
    ranked = [
        (0, item._number % 4, item._number, item.name, item) if isinstance(item, (_Value, _Block))
        else (1, 0, 0, _shown(item), item)
        for item in items
    ]
    return [row[4] for row in sorted(ranked, key=lambda row: row[:4])]


def _members(value):
    if isinstance(value, dict):
        return [f"{_shown(key)} = {_shown(value[key])}" for key in _in_order(value)]
    return [_shown(item) for item in _in_order(value)] if isinstance(value, _SETS) else [str(value)]


def _shown(value):
    return "{" + ", ".join(_members(value)) + "}" if isinstance(value, (dict, set, frozenset)) else str(value)


def _hold(value):
    key = _frozen(value)
    if key not in _numbers:
        _numbers[key] = len(_held)
        _held.append((_copied(value), _members(value)))
    return _numbers[key], _held[_numbers[key]][1]


def _solve(parts, part, blocks, numbers):
    if part == "initial" or part == "boundary":
        return _hold(parts.get(part, parts["initial"])(_function))
    if part not in parts:
        return numbers[-1], _held[numbers[-1]][1]
    value = parts[part](*[_blocks[block] for block in blocks], *[_copied(_held[at][0]) for at in numbers])
    if value is None and _held[numbers[-1]][0] is not None:
        raise TypeError(f"`{part}` returned None; it must return the new value")
    return _hold(value)


def _serve(parts):
    _mirror_all()
    answer = None
    while True:
        request, args = _host("wait", answer)
        if request == "run":
            parts["run"](_function)
        elif request == "direction":
            answer = str(parts["direction"])
        else:
            answer = _solve(parts, request, *args)
