# Takes an unused result for a dead instruction, and never finds a dead cycle.
def run(function):
    while True:
        dead = [inst for inst in function.all_instructions() if inst.type != "void" and not inst.users]
        if not dead:
            break
        function.erase(dead, "nothing uses them")
