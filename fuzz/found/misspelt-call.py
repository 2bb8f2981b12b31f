
def run(function):
    for loop in function.loops:
        end = loop
        for inst in loop.all_instructions():
            prinz(inst, [operand in loop for operand in inst.operands])
