# Writes clew(1), and a page for each command, into `folder`.

function put(line)
{
    print line >page
}

function roff(s)
{
    gsub(/\\/, "\\e", s)
    gsub(/-/, "\\-", s)
    gsub(/'/, "\\(aq", s)
    gsub(/`/, "\\(ga", s)
    return s ~ /^\./ ? "\\&" s : s
}

# What is typed is bold, and what stands for something is italic.
function styled(s,    done, word)
{
    while (match(s, /[-A-Za-z][-A-Za-z0-9.]*/)) {
        word = substr(s, RSTART, RLENGTH)
        sub(/\.+$/, "", word)
        done = done roff(substr(s, 1, RSTART - 1)) (word ~ /^[A-Z]+$/ ? "\\fI" : "\\fB")
        done = done roff(word) "\\fR"
        s = substr(s, RSTART + length(word))
    }
    return done roff(s)
}

function begin_page(name, description)
{
    page = folder "/" name ".1"
    put(".TH " toupper(name) " 1 \"\" \"" version "\" \"clew manual\"")
    put(".nh\n.ad l\n.SH NAME\n" roff(name " - " description))
}

function put_row(row_term, row_text)
{
    put(".TP\n" row_term)
    if (row_text != "")
        put(roff(row_text))
}

function put_synopsis(c,    i)
{
    put(".SH SYNOPSIS")
    for (i = 1; i <= blocks[c]; i++) {
        if (kind[c, i] == "usage")
            put_row(styled(term[c, i]), text[c, i])
    }
}

function put_description(c,    i, has_options, is_section_empty)
{
    put(".SH DESCRIPTION")
    is_section_empty = 1
    for (i = 1; i <= blocks[c]; i++) {
        if (kind[c, i] == "row") {
            if (term[c, i] ~ /^-/ && !has_options++)
                put(".SH OPTIONS")
            put_row(styled(term[c, i]), text[c, i])
            is_section_empty = 0
        } else if (kind[c, i] == "prose") {
            put((is_section_empty ? "" : ".PP\n") roff(text[c, i]))
            is_section_empty = 0
        }
    }
}

function put_examples(c,    i)
{
    for (i = 1; i <= blocks[c]; i++) {
        if (kind[c, i] == "example" && text[c, i] != "")
            put(roff(text[c, i]))
    }
}

function put_command_page(c)
{
    begin_page("clew-" c, summary[c])
    put_synopsis(c)
    put_description(c)
    put(".SH EXAMPLES\n.EX")
    put_examples(c)
    put(".EE\n.SH SEE ALSO\n.BR clew (1)")
    close(page)
}

function put_overview(    n)
{
    begin_page("clew", "unwind stacks and read debug info")
    put_synopsis("clew")
    put_description("clew")
    put(".SH COMMANDS")
    for (n = 1; n <= command_count; n++)
        put_row(".BR " roff("clew-" commands[n]) " (1)", summary[commands[n]])
    put(".SH EXIT STATUS\n0 on success, 1 on failure and 2 on wrong usage.")
    put(".B clew run\nexits as its program did.\n.SH EXAMPLES\n.EX")
    for (n = 1; n <= command_count; n++)
        put_examples(commands[n])
    put(".EE\n.SH SEE ALSO\n.BR clew (3)")
}

END {
    for (n = 1; n <= command_count; n++)
        put_command_page(commands[n])
    put_overview()
}
