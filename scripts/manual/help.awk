# Reads the helps, each after a line "== NAME", into tables for the renderers. The first is clew's.
#
#   commands[1..command_count], summary[c]
#   blocks[c]:  kind[c, i] is usage, prose, row or example; term[c, i]; text[c, i]
#   flags[c]:   flag[c, i]; flag_text[c, i]; value_name[c, i]; is_optional[c, i]; value_kind[c, i]
#               is folder, file, pid, choice or other; choices[c, i]
#   actions[c]: action[c, i], such as the find of clew dwarf find; action_text[c, i]
#   operand_kind[c] is program, pid or file

function trim(s)
{
    gsub(/^ +| +$/, "", s)
    return s
}

function add_block(block_kind, block_term, block_text,    i)
{
    i = ++blocks[current]
    kind[current, i] = block_kind
    term[current, i] = block_term
    text[current, i] = block_text
    open_kind = block_kind
}

# Two spaces part a term from its text.
function add_columns(block_kind, line)
{
    line = trim(line)
    if (match(line, /  +/))
        add_block(block_kind, substr(line, 1, RSTART - 1), substr(line, RSTART + RLENGTH))
    else
        add_block(block_kind, line, "")
}

function continue_block(line)
{
    text[current, blocks[current]] = trim(text[current, blocks[current]] " " trim(line))
}

# From a name such as a|b|c, or a text such as "when: a, b or c".
function find_choices(name, description)
{
    if (name ~ /\|/) {
        gsub(/\|/, " ", name)
        return name
    }
    gsub(/ \([^)]*\)|;.*/, "", description)
    sub(/.*: /, "", description)
    if (description !~ /^([A-Za-z0-9]+, )*[A-Za-z0-9]+,? or [A-Za-z0-9]+$/)
        return ""
    gsub(/,? or |, /, " ", description)
    return description
}

function classify_value(c, i,    name)
{
    name = value_name[c, i]
    choices[c, i] = find_choices(name, flag_text[c, i])
    if (name == "DIR")
        return "folder"
    if (name ~ /^(FILE|OUT|CORE|BUNDLE|PROGRAM)$/)
        return "file"
    if (name == "PID")
        return "pid"
    return choices[c, i] != "" ? "choice" : "other"
}

# In "-e, --exe FILE" the last spelling names the value for all.
function add_flags(c, row, description,    spellings, count, n, i, value)
{
    count = split(row, spellings, ", ")
    for (n = 1; n <= count; n++) {
        i = ++flags[c]
        match(spellings[n], /^-+[A-Za-z0-9-]*/)
        flag[c, i] = substr(spellings[n], 1, RLENGTH)
        flag_text[c, i] = description
        value = spellings[n] ~ /[ =]/ ? spellings[n] : spellings[count]
        sub(/^-+[A-Za-z0-9-]*/, "", value)
        if (value ~ /^\[=/ && flag[c, i] !~ /^--/)
            value = ""
        is_optional[c, i] = value ~ /^\[/
        gsub(/^ |^\[?=|\]$/, "", value)
        value_name[c, i] = value
        value_kind[c, i] = classify_value(c, i)
    }
}

function read_usage(c, usage, description,    words)
{
    if (split(usage, words, " ") >= 3 && words[3] ~ /^[a-z]+$/) {
        action[c, ++actions[c]] = words[3]
        action_text[c, actions[c]] = description
    }
    if (!(c in operand_kind))
        operand_kind[c] = usage ~ /PROGRAM/ ? "program" : usage ~ / PID$/ ? "pid" : "file"
}

/^== / { current = $2; open_kind = ""; next }
/^$/ { open_kind = ""; next }
current == "clew" && /^  [a-z]/ {
    commands[++command_count] = $1
    summary[$1] = trim(substr($0, 3 + length($1)))
    next
}
sub(/^usage:/, "") || (open_kind == "usage" && /^ +clew /) { add_columns("usage", $0); next }
sub(/^examples?:/, "") || open_kind == "example" { add_block("example", "", trim($0)); next }
/^  [^ ]/ || /^      --/ { add_columns("row", $0); next }
/^ / || open_kind == "prose" { continue_block($0); next }
{ add_block("prose", "", $0) }

END {
    for (n = 1; n <= command_count; n++) {
        c = commands[n]
        for (i = 1; i <= blocks[c]; i++) {
            if (kind[c, i] == "usage")
                read_usage(c, term[c, i], text[c, i])
            else if (kind[c, i] == "row" && term[c, i] ~ /^-/)
                add_flags(c, term[c, i], text[c, i])
        }
        add_flags(c, "--help", "show the help")
    }
}
