from inputs import named_program
from support import symbols


def seeds(folder):
    program, files = named_program(folder)
    address = symbols(program)["add_cubes"][0] + 20
    markup = (
        "<reset>\n<module:0:a:elf:abcdef01>\n<mmap:0x10000:0x2000:load:0:rx:0>\n"
        f"\033[1m<symbol:_Z1fi> <pc:{address + 0x10000:#x}> <bt:1:0x10010:ra> <data:0x11000>\n"
    )
    requests = (
        f'CODE "/dev/null" {address:#x}\nDATA FILE:/dev/null 0x10\n'
        f"FRAME BUILDID:abcdef01 {address}\n/dev/null:x86_64 main+4\n"
    )
    yield b"\0" + markup.replace("<", "{{{").replace(">", "}}}").encode() + files
    for style in b"\1\2":
        yield bytes([style]) + requests.encode() + files
