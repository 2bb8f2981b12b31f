# A pass. This one erases what is unused and has no effect.
def run(function):
    for inst in reversed(function.all_instructions()):
        if not inst.users and not inst.has_side_effects:
            inst.erase("nothing uses it")
    print(function, "has the blocks", function.blocks)
