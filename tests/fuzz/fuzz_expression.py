def seeds(_):
    yield bytes.fromhex("77 08 80 00 3f 1a 3b 2a 33 24 22")  # a PLT's CFA
    yield bytes.fromhex("76 78 06")  # a realigned frame's
    yield bytes.fromhex("35 31 1c 12 28 fa ff")  # a loop
