"""Expressions, against gdb, the compilers themselves, and delve."""

import random
import re

import pytest
from support import NEWER, PROGRAMS, build, build_client, run
from value_support import gdb

SOURCES = PROGRAMS / "expressions"


class Subject:
    """A core of a program that has stopped in `function`."""

    def __init__(self, client, program, function):
        self.client, self.program, self.function = client, program, function
        self.core = program.with_suffix(".core")
        gdb(program, commands=["handle SIGURG nostop noprint", "run", f"gcore {self.core}"])

    def ask(self, lines, function=None):
        text = "".join(f"{line}\n" for line in lines)
        answers = run(self.client, self.core, function or self.function, input=text).stdout
        return answers.splitlines()

    def check(self, expected, function=None):
        answers = zip(expected.items(), self.ask(expected, function), strict=True)
        wrong = [f"{text}: {ours}, not {right}" for (text, right), ours in answers if ours != right]
        assert not wrong, "\n".join(wrong)

    def ask_gdb(self, lines):
        commands = [f"frame function {self.function}", "set print symbol on"]
        for line in lines:
            commands += ["echo @@", line if line.startswith("whatis ") else f"print {line}"]
        answers = gdb(self.program, self.core, commands=commands).split("@@")[1:]
        return [re.sub(r"^(\$\d+|type) = ", "", answer).strip() for answer in answers]

    def check_with_gdb(self, lines):
        theirs = self.ask_gdb(lines)
        assert not [line for line, answer in zip(lines, theirs, strict=True) if not answer]
        self.check(dict(zip(lines, theirs)))


def lines_of(text):
    return [each.strip() for each in re.split(r"[;\n]", text) if each.strip()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("expressions")


@pytest.fixture(scope="module")
def client(folder):
    return build_client(folder / "client", "gcc", SOURCES / "client.c")


@pytest.fixture(scope="module")
def c(folder, client):
    program = build(folder / "c", "gcc", "-g", SOURCES / "subject.c", SOURCES / "twin.c")
    return Subject(client, program, "inspect")


@pytest.fixture(scope="module")
def cxx(folder, client):
    return Subject(client, build(folder / "cxx", "g++", "-g", SOURCES / "subject.cc"), "inspect")


@pytest.fixture(scope="module")
def rust(folder, client):
    return Subject(client, build(folder / "rs", "rustc", "-g", SOURCES / "subject.rs"), "inspect")


def go_subject(go_tool, program, client):
    run(go_tool, "build", "-gcflags=-N -l", "-o", program, SOURCES / "subject.go")
    return Subject(client, program, "main.inspect")


@pytest.fixture(scope="module")
def go(folder, client):
    return go_subject("go", folder / "go", client)


def test_c_agrees_with_gdb(c):
    c.check_with_gdb(lines_of(r"""
        depth; node->next->at; node.next.at.y; (*node).name; last.tag; last.raw[1]; last.high
        last.low + last.high; grid[1]; grid[1][2]; *grid; **grid; *primes@3; primes[1]@2
        middle[-1]; *(middle + 2); middle - primes; &primes[4] - middle; middle > primes; 1 + middle
        &first; &grid[1]; &node->at.y; *&depth; &*middle; primes + 1; greeting + 1; *greeting
        !nothing; nothing == 0; color; color == GREEN; BLUE; (enum color) 6; color + 1; (int) RED
        (char) 321; (unsigned char) si; (count_t) -1; (count_t)(sl); (us) - 1; (us) * 2; (int) db
        (double) si / 7; (long) middle - (long) primes; *(struct point *) primes; {int} middle
        ((struct node *) node)[0].at; *(int (*)[2]) middle; (unsigned long long) -1; (short int) ui
        &((struct node *) 0)->at.y; (const char *) greeting; (void *) 16 + 1; (float) 1 / 4
        sizeof(int); sizeof(struct node); sizeof grid; sizeof(grid[0]); sizeof(count_t); sizeof(us)
        sizeof(long double); sizeof(int *[3]); sizeof *nothing; sizeof "abc"; sizeof(1 / 1L)
        017; 0x1F; 0b101; 4294967296; 0xffffffff + 1; 1u - 2; 1e3; .5; 2.5f; 'a'; '\n'; '\101' + 1
        "a\tb"; 7 / -2; -7 % 3; 1 << 4 >> 2; -16 >> 2; ~0u; 1 | 2 ^ 3 & 4; 1 < 2 == 1; -1 < 1u
        depth > 40 ? primes[0] : primes[1]; 0 ? 1 : 0 ? 2 : 3; 0 && *nothing; 1 || 1 / 0; (1, 2)
        twin; 'twin.c'::twin; 'subject.c'::twin; inspect::calls; main::outer; mask & 0xf00
        $sp == $rsp; $pc == $rip; (long) $sp % 8; $_strlen(greeting); inspect; &inspect; *inspect
        whatis us; whatis us + 1; whatis ui + 1L; whatis fl * 2; whatis fl + db; whatis &grid
        whatis grid[0]; whatis middle - middle; whatis *primes@2; whatis 1 == 1; whatis -uc
        whatis node->next->next->next->at;  whatis 4294967296; whatis depth = 1
    """))


def random_expression(rng, leaves, depth, operators, types):
    def part():
        return random_expression(rng, leaves, depth - 1, operators, types)

    if depth == 0:
        return rng.choice(leaves)
    return rng.choice([
        lambda: f"{part()} {rng.choice(operators)} {part()}",
        lambda: f"({part()} {rng.choice(operators)} {part()})",
        lambda: f"({part()}) {rng.choice('/%')} (({part()}) & 0x7f | 2)",
        lambda: f"(({part()}) {rng.choice(['<<', '>>'])} {rng.randrange(31)})",
        lambda: f"{rng.choice('-~!')}({part()})",
        lambda: f"({rng.choice(types)}) {part()}",
    ])()


def random_c(seed, count):
    leaves = "sc uc ss us si ui sl ul 3 077 0x80000000 5u 7L 2147483648 primes[3] last.high".split()
    operators = "+ - * + - * & | ^ < <= == != > && ||".split()
    types = ["char", "unsigned char", "short", "count_t", "int", "unsigned",
             "long", "unsigned long"]
    rng = random.Random(seed)
    return [f"({random_expression(rng, leaves, 3, operators, types)}) + 0" for _ in range(count)]


def test_random_arithmetic_agrees_with_gdb(c):
    # gdb shifts the smallest types within their own width, or refuses to.
    c.check_with_gdb([each for each in random_c(1, 600) if "<<" not in each and ">>" not in each])


def test_random_arithmetic_agrees_with_the_compiler(c, folder):
    rng = random.Random(3)
    mixed = ["fl", "db", "sc", "0.1", "0.3f", "uc"]
    reals = [f" {rng.choice('+-*/')} ".join(rng.choices(mixed, k=3)) for _ in range(100)]
    texts = random_c(2, 500) + [f"(long) (({each}) * 1e6)" for each in reals]
    prints = "".join(f'printf("%ld %zu\\n", (long) ({each}), sizeof({each}));' for each in texts)
    source = folder / "oracle.c"
    source.write_text(f'#include <stdio.h>\n#define main unused\n#include "{SOURCES}/subject.c"\n'
                      f"#undef main\nint main(void) {{ {prints} }}\n")
    oracle = build(folder / "oracle", "gcc", "-w", "-fwrapv", source, SOURCES / "twin.c")
    questions = [form for each in texts for form in (f"(long) ({each})", f"sizeof({each})")]
    c.check(dict(zip(questions, run(oracle).stdout.split())))


def test_strings_are_compared_by_their_characters(c):
    c.check({
        'greeting == "hello"': "1", 'greeting == "hell"': "0", 'greeting != "hello!"': "1",
        'last.name == "last"': "1", 'greeting < "help"': "1", 'nothing == ""': "0",
        "$_streq(first.name, node->name)": "1", "$_streq(first.name, last.name)": "0",
    })


def test_arithmetic_that_would_trap_or_is_undefined(c):
    c.check({
        "(-2147483647 - 1) / -1": "-2147483648", "(-9223372036854775807 - 1) % -1": "0",
        "1 << 200": "0", "-1 >> 200": "-1", "(__int128) 1 << 100": str(1 << 100),
        "0.0 / 0 == 0.0 / 0": "0", "0.0 / 0 != 1": "1", "0.0 / 0 >= 1": "0", "1.0 / 0": "inf",
        "last.low - 6": "-1",
    })


def test_errors_say_what_and_where(c):
    c.check({
        "1 + missing": 'error at 4: No symbol "missing" in current context.',
        "node->nope": "error at 4: There is no member named nope in struct node *.",
        "(struct nope *) 0": 'error at 1: No type "struct nope" in current context.',
        "depth / (1 - 1)": "error at 6: Division by zero",
        "*nothing + 1": "error at 9: Cannot access memory at address 0x0",
        "1 + * ) 2": "error at 6: A syntax error in expression, near `) 2'.",
        "first + 1": "error at 6: A value of type struct node is not a number.",
        "NULL[:2]": "error at 4: A value of type void * cannot be dereferenced.",
        "db % 2": "error at 3: The operation needs integers.",
        "&3": "error at 0: The value is not in memory, so it has no address.",
        "other_twin()": "error at 10: clew does not call functions in the program.",
        "09": 'error at 0: Invalid number "09".',
        "99999999999999999999": "error at 0: The number is too large.",
        '"open': "error at 0: The string has no closing quote.",
        "'twin.c'::depth": 'error at 0: No symbol "depth" in a file "twin.c".',
        "'a\x1b[2J'": 'error at 0: No symbol "a\\x1b[2J" in current context.',
        "$7": "error at 0: The history has no value $7.",
        "hover depth++": "error at 5: Assignment is not allowed here.",
        "": "error at 0: The expression is empty.",
    })
    assert "Cannot assign" in c.ask(["depth = 1"])[0]


def test_depth_and_length_are_bounded(c):
    deep = ["(" * 5000 + "1" + ")" * 5000, "-" * 9000 + " 1", "1" + "+1" * 5000, "us=" * 5000 + "1"]
    deep += ["node" + "->next" * 2000, "(int" + "*" * 9000 + ") 0", "[1]" * 5000 + "int(0)"]
    assert all("nested too deeply" in answer for answer in c.ask(deep))
    c.check({"1" + " " * 20000: "error at 0: The expression is too long.", "1" + "+1" * 200: "201"})


def test_a_formula_is_checked_without_a_target(c):
    c.check({
        "test depth == 42": "true in this frame", "test si > 0": "false", "test calls": "true",
        "test (count_t) -1 > 0": "true", "test $sp": "true in this frame", "test db": "true",
        "test depth >": "parsing: error at 7: A syntax error in expression, near `'.",
        "test missing": 'error at 0: No symbol "missing" in current context.',
    })


def test_a_saved_value_outlasts_its_target(c):
    for text, use in ("first", "$kept.next->at"), ("&grid", "(*$kept)[1]"), ("grid[1]", "$kept"):
        answers = c.ask([f"$kept = {text}", use, "whatis $kept", "reopen", use, "whatis $kept"])
        assert answers[1:3] == answers[4:] and "error" not in "".join(answers)
    assert c.ask(["$unset", "$kept = 1", "$kept += 2", "$kept++", "$kept"]) == [
        "void", "1", "3", "3", "4"
    ]


def test_types_by_name_and_globals_without_a_frame(c):
    c.check({
        "whatis count_t": "count_t (a type)", "whatis struct node *": "struct node * (a type)",
        "whatis unsigned": "unsigned int (a type)", "first.at.x + primes[1]": "4",
        "depth": 'error at 0: No symbol "depth" in current context.',
    }, function="-")


def test_a_global_without_debug_info_needs_a_cast(folder, client):
    sources = SOURCES / "subject.c", SOURCES / "twin.c"
    Subject(client, build(folder / "bare", "gcc", *sources), "-").check({
        "(int) si": "-123456", "(int[2]) primes": "{2, 3}", "*(short *) &ss": "-30000",
        "si + 1": "error at 3: 'si' has unknown type; cast it to its declared type.",
    })


def test_completion(c, cxx, go):
    c.check({
        "complete 1 + node->next->": "16 at high low name next raw tag", "complete dep": "0 depth",
        "complete (first.at.": "10 x y", "complete greeti": "0 greeting", "complete nope.": "5",
    })
    cxx.check({
        "complete owned->": "7 a b made", "complete this->wi": "6 width",
        "complete corner": "0 corners", "complete geometry::or": "0 geometry::origin",
    })
    go.check({
        "complete named.N": "6 Name", "complete main.tot": "5 total", "complete ori": "0 origin",
    })


def test_symbols_agree_with_gdb(c, cxx):
    listing = gdb(c.program, commands=["info variables ^twin$", "info functions _twin"])
    lines = re.findall(r"File .*/(.*):\n(\d+):.*?(\w+)[(;]", listing)
    assert len(lines) == 3
    assert "".join(c.ask(["search v ^twin$", "search f _twin"])) == "".join(
        f"{name} {file}:{line};" for file, line, name in lines
    )
    address = re.search("0x[0-9a-f]+", c.ask_gdb(["&primes"])[0]).group()
    c.check({
        "symbol primes": f"{address} primes+1", "symbol nope": "",
        "search t ^count_t": "count_t subject.c:9;", "search f ^_start$": "_start :0;",
        "search f (": "the regular expression is invalid",
    })
    cxx.check({"search f Shape::ins": "geometry::Shape::inspect subject.cc:42;"})


def test_cxx_agrees_with_gdb(cxx):
    cxx.function, plain = "geometry::Shape::inspect", cxx.function
    lines = lines_of("""
        corners; this->width + id; limit * 2; origin; geometry::origin; ::geometry::origin; a < b
         side == geometry::Side::Right; (int) side; nested.b.b; true && !false
        geometry::Pair<int, long>::made; sizeof(geometry::Pair<int,long>)
        ((geometry::Shape *) sized)->corners; static_cast<geometry::Shape *>(sized) == this
        (char *) (geometry::Sized *) this - (char *) this; reinterpret_cast<long>(sized) % 8
        dynamic_cast<geometry::Named *>(sized)->id; static_cast<char>(65);  whatis a == b
        (*(geometry::Pair<int, long> *) &nested.b).a; ((geometry::Sized) *this).width
    """)
    theirs, cxx.function = cxx.ask_gdb(lines), plain
    cxx.check(dict(zip(lines, theirs)))


def test_cxx_containers_need_no_calls(cxx):
    cxx.check({
        "sizes[1]": "20", "sizes.size()": "3", "sizes.empty()": "false", 'ages["bob"]': "42",
        'title == "square"': "true", "title[0]": "115 's'", "owned->b": "6", "(*owned).a": "5",
        "vacant == nullptr": "true", "!owned": "false", "sized != nullptr": "true",
        "sized == this": "true", "a<b>0": "true", "a<b && b>a": "true", "int(2.5)": "2",
        "Pair<int,geometry::Pair<int,long>>::made": "16",
        "dynamic_cast<Shape *>(&alone) == nullptr": "true",
        "sizes[3]": "error at 5: Index 3 is out of range for a length of 3.",
        'ages["eve"]': 'error at 4: The map has no key "eve".',
        "sizes.clear()": "error at 11: clew does not call functions in the program.",
    })


def test_iterators_ends_and_hidden_members(cxx):
    cxx.check({
        "*second": "20", "bob->second": "42", "*link": "1.5", "*head": "7", "*nine": "9",
        "sizes.front()": "10", "sizes.back()": "30", "sizes.data()[1]": "20",
        "*title.c_str()": "115 's'", "wider.width": "3", "wider.Sized::width": "2",
        "(&wider)->geometry::Sized::width": "2",
    })


def test_trait_objects(rust):
    rust.check({
        "*shown": "subject::Point {x: 1, y: -2}", "owned.y": "8", "*sendable": "200",
        "*counted": "subject::Aligned (9)",
    })


def test_rust(rust):
    rust.check({
        "pair.0": "7", "pair.1.1": "9.5", "point.y": "-2", "(*point).x": "1", "boxed.y": "6",
        "list[2]": "30", "list.len()": "3", "bytes[1..3]": "[2, 3]", "bytes[..1]": "[1]",
        'name == "clew"': "true", 'word != "thread"': "false", "limits::MOST + 1": "100",
        "small + 100": "44", "small as i8": "-56", "!small": "55", "1_000u64 * 3": "3000",
        "small & 8 == 8": "true", "-point.y as f64 / 4.0": "0.5", "maybe == 3": "true",
        "*(most as *const u8)": "99", "whatis small + 1": "u8", "010": "10",
    })


GO_ANSWERS = {
    "small + 100": "44", "i8 - 100": "56", "i32 * i32": "605032704", "u64 / 2": str((1 << 62) + 2),
    "1 + 2 << 3": "17", "6 | 1 & 2": "6", "7 &^ 2": "5", "total & 4 == 4": "true", "-7 / 2": "-3",
    "f64 * 2": "5", "int(f64)": "2", "uint8(i32)": "144", "float64(total) / 8": "1.5",
    "main.total": "12", "origin.Y": "2", "main.origin.X": "1", "named.Name": '"unit"',
    "named.X": "3", "(*named).Point.Y": "4", "len(text)": "6", "text[0]": "104",
    "text[3:]": '"llo"', 'text == "héllo"': "true", 'text < "i"': "true", 'text + "!"': '"héllo!"',
    "string(raw)": '"abc"', "raw[0] == 'a'": "true", "list[1]": "20", "len(list[1:3])": "2",
    "list[1:][0]": "20", "cap(list)": "8", "len(array)": "3", "array[1:][1]": "3",
    'ages["bob"]': "42", "len(ages)": "2", "squares[2].Y": "4", "len(queue)": "1",
    "cap(queue)": "4", "boxed.(*main.Named).Y": "4", "number.(int) + 1": "8",
    "vacant == nil": "true", "boxed != nil": "true", "none == nil": "true", "list == nil": "false",
    "nowhere == nil": "true", "ages != nil": "true", "same == origin": "true", "real(wave)": "1",
    "imag(wave)": "-2", "warm > 20": "true", "*&total": "12", "0x_f + 0o7": "22",
    "(*main.Point)(uintptr(named)).Y": "4", "*(*int)(uintptr(&origin) + 8)": "2",
    '"encoding/base64".StdEncoding.padChar': "61", "base64.StdEncoding.strict": "false",
}


def test_go(go):
    go.check(GO_ANSWERS)
    go.check({
        "^small": "55", "boxed.(*Named).X": "3", "number == 7": "true", "(*Point)(named).X": "3",
        "cap(list[1:])": "7", "(*[2]int)(named)[1]": "4", "whatis small + 1": "uint8",
        "whatis list[1:]": "[]int", "whatis *main.Point": "*main.Point (a type)",
        "whatis Celsius(1)": "main.Celsius", "whatis map[string]int": "map[string]int (a type)",
        "`a\\n` == \"a\\\\n\"": "true",
        "list[4]": "error at 4: Index 4 is out of range for a length of 4.",
        "list[2:9]": "error at 4: Index 9 is out of range for a length of 4.",
        "number.(string)": "error at 6: The interface holds int, not string.",
        "nope.x": 'error at 4: No symbol "nope.x" in current context.',
    })
    go.check({"main.total + 1<<2": "16", "origin.Y": "2"}, function="-")


@pytest.mark.newer
def test_go_agrees_with_delve(folder, client):
    newer = go_subject(NEWER / "bin" / "go", folder / "newer", client)
    newer.check(GO_ANSWERS)
    script = folder / "delve.txt"
    script.write_text("continue\n" + "".join(f"print {each}\n" for each in GO_ANSWERS) + "exit\n")
    options = ["--allow-non-terminal-interactive", "--init", script]
    home = {"HOME": str(folder), "TERM": "dumb"}
    output = run(NEWER / "bin" / "dlv", "exec", newer.program, *options, input="", env=home).stdout
    assert dict(zip(GO_ANSWERS, output.splitlines()[-len(GO_ANSWERS):])) == GO_ANSWERS
