# Hoists whatever has invariant operands: also a division that may trap, and a load that a store may change.
def run(function):
    for loop in function.loops:
        for inst in loop.all_instructions():
            if (inst.is_pure or inst.op == "load") and not any(operand in loop for operand in inst.operands):
                inst.move_before(loop.preheader.terminator, "its operands are invariant")
