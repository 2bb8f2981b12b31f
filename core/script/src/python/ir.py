# A mirror of one function, which docs/python.md describes. `_host` is host/mod.rs.
#
# Its sequences are tuples that an edit replaces, so a loop over one is safe from the edits in it.

_values = {}
_blocks = {}
_loops = {}


class Value:
    def __init__(self, number, op, name, type, value):
        self._number = number
        self.op = op
        self.name = name
        self.type = type
        self.value = value
        self.is_constant = op == "constant"
        self.is_argument = op == "argument"
        self.is_instruction = not (self.is_constant or self.is_argument)
        _values[number] = self

    # These hold for constants and arguments. An instruction has its own.
    block = None
    operands = ()
    users = ()
    targets = ()
    incoming = ()
    flags = ()
    operation = None
    predicate = None
    pointer = None
    callee = None
    is_pure = False
    is_commutative = False
    is_terminator = False
    is_volatile = False
    has_side_effects = False
    reads_memory = False
    writes_memory = False
    is_erased = False

    def __repr__(self):
        return self.name

    def text(self):
        return _host("text", self._number)

    def dominates(self, other):
        return _host("dominates", self._number, _value_number(other))

    def can_speculate(self, before):
        return _host("can_speculate", self._number, _value_number(before))

    def may_write(self, reader):
        return _host("may_write", self._number, _value_number(reader))

    def alias(self, other):
        return _host("alias", self._number, _value_number(other))

    def simplify(self):
        return _value(_host("simplify", self._number))

    def erase(self, why="", checks=None):
        _edit("erase", why, checks, [self._number])

    def replace_with(self, value, why="", checks=None):
        _edit("replace", why, checks, self._number, _value_number(value))

    def set_operand(self, index, value, why="", checks=None):
        _edit("set_operand", why, checks, self._number, _plain(index), _value_number(value))

    def move_before(self, point, why="", checks=None):
        _edit("move", why, checks, self._number, _value_number(point))

    def copy_before(self, point, why="", checks=None):
        return _value(_edit("copy", why, checks, self._number, _value_number(point)))

    def drop_flags(self, why="", checks=None):
        _edit("drop_flags", why, checks, self._number)

    def refuse(self, why="", checks=None):
        _edit("refuse", why, checks, self._number)


class Block:
    def __init__(self, number, name):
        self._number = number
        self.name = name
        self.instructions = ()
        self.terminator = None
        _blocks[number] = self

    def __repr__(self):
        return self.name

    def dominates(self, other):
        _block_number(other)
        return other._span is None or self._span is not None and self._span[0] <= other._span[0] < self._span[1]

    def post_dominates(self, other):
        return _host("post_dominates", self._number, _block_number(other))

    def live_in(self):
        return {_value(number) for number in _host("live_in", self._number)}

    def add_phi(self, incoming, why="", checks=None):
        pairs = [(_block_number(block), _value_number(value)) for block, value in dict(incoming).items()]
        return _value(_edit("add_phi", why, checks, self._number, pairs))

    def jump_to(self, successor, why="", checks=None):
        _edit("jump_to", why, checks, self._number, _block_number(successor))

    def split_edge(self, successor, why="", checks=None):
        return _blocks[_edit("split_edge", why, checks, self._number, _block_number(successor))]


class Loop:
    def __init__(self, header):
        self.header = header
        _loops[header] = self

    def __repr__(self):
        return f"the loop at {self.header}"

    def __contains__(self, item):
        return (item.block if isinstance(item, _Value) else item) in self._inside

    def all_instructions(self):
        return [inst for block in self.blocks for inst in block.instructions]

    def always_runs(self, inst):
        return _host("always_runs", self.header._number, _value_number(inst))


class Function:
    def __repr__(self):
        return self.name

    def all_instructions(self):
        return [inst for block in self.blocks for inst in block.instructions]

    def constant(self, type, value):
        return _value(_host("make_constant", _plain(type), str(int(value) if isinstance(value, bool) else value)))

    def insert(self, op, operands, before, type=None, why="", checks=None):
        numbers = [_value_number(operand) for operand in operands]
        return _value(_edit("insert", why, checks, _plain(op), numbers, _value_number(before), _plain(type)))

    def erase(self, instructions, why="", checks=None):
        _edit("erase", why, checks, [_value_number(inst) for inst in instructions])

    def erase_unreachable(self, why="", checks=None):
        _edit("erase_unreachable", why, checks)


# A script may use these names for classes of its own.
_Value = Value
_Block = Block
_Loop = Loop
_MIRRORS = (Value, Block, Loop, Function)
_function = Function()


def _writable(owner):
    if isinstance(owner, _MIRRORS):
        raise AttributeError(f"{owner} changes only through its methods; keep notes in a set or a dictionary")
    return owner


def _plain(value):
    """The host gets a copy of all that an argument leads to, which for a thing of the IR is far too much."""
    if value is not None and not isinstance(value, (str, int)):
        raise TypeError(f"a text or a number is needed here, and {value!r} is none")
    return value


def _value_number(value):
    if not isinstance(value, _Value):
        raise TypeError(f"a value of the IR is needed here, and {value!r} is none")
    return value._number


def _block_number(block):
    if not isinstance(block, _Block):
        raise TypeError(f"a block is needed here, and {block!r} is none")
    return block._number


def _value(number):
    if number is None or number in _values:
        return _values.get(number)
    op, name, type, digits = _host("value", number)
    return _Value(number, op, name, type, None if digits is None else int(digits))


def _without(items, item):
    at = items.index(item)
    return items[:at] + items[at + 1:]


def _describe(inst, operands, targets, pointer, callee, operation, predicate, flags, traits):
    inst.operands = tuple([_values.get(number) or _value(number) for number in operands])
    if inst.op == "phi":
        inst.incoming = tuple([(_blocks[targets[at]], inst.operands[at]) for at in range(len(targets))])
    elif targets:
        inst.targets = tuple([_blocks[number] for number in targets])
    inst.pointer = _values.get(pointer)
    inst.callee = _values.get(callee)
    inst.operation = operation
    inst.predicate = predicate
    inst.flags = flags
    inst.is_pure = traits[0]
    inst.is_commutative = traits[1]
    inst.is_terminator = traits[2]
    inst.is_volatile = traits[3]
    inst.has_side_effects = traits[4]
    inst.reads_memory = traits[5]
    inst.writes_memory = traits[6]


def _mirror_all():
    name, args, blocks, loops = _host("function")
    for inst in _values.values():
        inst.block = None
        inst.users = ()
        inst.is_erased = inst.is_instruction
    for number, label, _, _ in blocks:
        block = _blocks.get(number) or _Block(number, label)
    _function.name = name
    _function.args = tuple([_value(number) for number in args])
    _function.blocks = tuple([_blocks[row[0]] for row in blocks])
    _function.entry = _function.blocks[0]
    for number, _, graph, insts in blocks:
        _mirror_block(_blocks[number], insts, *graph)
    users = {}
    for _, _, _, insts in blocks:
        for head, row in insts:
            inst = _values[head[0]]
            _describe(inst, *row)
            for operand in inst.operands:
                if not operand.is_constant:
                    users.setdefault(operand, []).append(inst)
    for value, found in users.items():
        value.users = tuple(found)
    _function.loops = tuple([_loops.get(_blocks[row[0]]) or _Loop(_blocks[row[0]]) for row in loops])
    for row in loops:
        _mirror_loop(*row)


def _mirror_block(block, insts, successors, predecessors, idom, children, span):
    block.instructions = tuple([_values.get(head[0]) or _Value(*head, None) for head, _ in insts])
    for inst in block.instructions:
        inst.block = block
        inst.is_erased = False
    block.terminator = block.instructions[-1]
    block.successors = tuple([_blocks[number] for number in successors])
    block.predecessors = tuple([_blocks[number] for number in predecessors])
    block.idom = _blocks.get(idom)
    block.children = tuple([_blocks[number] for number in children])
    block.is_reachable = span is not None
    block.loop = None
    block._span = span


def _mirror_loop(header, blocks, parent, preheader, latches, exits):
    loop = _loops[_blocks[header]]
    loop.blocks = tuple([_blocks[number] for number in blocks])
    loop._inside = set(loop.blocks)
    loop.parent = _loops.get(_blocks.get(parent))
    loop.preheader = _blocks.get(preheader)
    loop.latches = tuple([_blocks[number] for number in latches])
    loop.exits = tuple([_blocks[number] for number in exits])
    for block in loop.blocks:
        block.loop = block.loop or loop


def _mirror_change(number, place, row):
    """`place` is its block and the next instruction, if it has moved. It has no `row` if it is erased."""
    inst = _value(number)
    if inst.block and (place or not row):
        inst.block.instructions = _without(inst.block.instructions, inst)
    if place:
        inst.block = _blocks[place[0]]
        items = inst.block.instructions
        at = items.index(_values[place[1]])
        inst.block.instructions = items[:at] + (inst,) + items[at:]
    for operand in inst.operands:
        if not operand.is_constant:
            operand.users = _without(operand.users, inst)
    if not row:
        inst.block = None
        inst.is_erased = True
        return
    _describe(inst, *row)
    for operand in inst.operands:
        if not operand.is_constant:
            operand.users += (inst,)


def _edit(name, why, checks, *args):
    checks = [(str(claim), bool(holds)) for claim, holds in checks.items()] if checks else []
    made, changes = _host("edit", name, str(why), checks, *args)
    if changes is None:
        _mirror_all()
    else:
        for change in changes:
            _mirror_change(*change)
    return made


