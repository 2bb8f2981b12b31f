# Looks at `op`, which leaves out predicates and flags, and forgets stores and commutativity.
def run(function):
    for block in function.blocks:
        known = {}
        for inst in block.instructions:
            if inst.is_pure or inst.op == "load":
                first = known.setdefault((inst.op, inst.operands), inst)
                if first is not inst:
                    inst.replace_with(first)
