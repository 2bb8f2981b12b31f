def run(function):
    blocks = function.blocks
    assert (lambda: blocks)()
