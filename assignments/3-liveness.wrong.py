# Takes a phi for an instruction like any other, so its operands are live on every edge.
direction = "backward"

def initial(function):
    return set()

def merge(one, other):
    return one | other

def transfer(block, live):
    for inst in reversed(block.instructions):
        live.discard(inst)
        live |= {value for value in inst.operands if not value.is_constant}
    return live
