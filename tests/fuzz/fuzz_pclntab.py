from go_tables import Program


def seeds(folder):
    for release in [2, 9, 13, 16, 18, 20, 26]:
        for layout in [(8, "<", 1, ".gopclntab"), (4, ">", 4, ".data.rel.ro")]:
            yield Program(release, *layout).write(folder / "a").read_bytes()
