# An analysis. This one finds the stores that may have run.
direction = "forward"

def initial(function):
    return set()

def merge(one, other):
    return one | other

def transfer(block, stores):
    return stores | {inst for inst in block.instructions if inst.op == "store"}
