# Prints the completion for zsh.

# For the inside of a specification, in single quotes.
function escaped(s)
{
    gsub(/\[|\]|:|\\/, "\\\\&", s)
    gsub(/'/, "'\"'\"'", s)
    return s
}

function source_of(source_kind, words)
{
    if (source_kind == "pid")
        return "_pids"
    if (source_kind == "choice")
        return "(" words ")"
    return source_kind == "folder" ? "_files -/" : source_kind == "file" ? "_files" : " "
}

function flag_specification(c, i,    joint, value)
{
    if (value_name[c, i] != "") {
        if (flag[c, i] ~ /^--/)
            joint = is_optional[c, i] ? "=-" : "="
        value = (is_optional[c, i] ? "::" : ":") escaped(value_name[c, i]) ":"
        value = value source_of(value_kind[c, i], choices[c, i])
    }
    return "*" flag[c, i] joint "[" escaped(flag_text[c, i]) "]" value
}

function print_command(c,    i, all_actions)
{
    print c ") _arguments -s -S \\"
    for (i = 1; i <= flags[c]; i++)
        print "    '" flag_specification(c, i) "' \\"
    for (i = 1; i <= actions[c]; i++)
        all_actions = all_actions " " action[c, i]
    if (actions[c])
        print "    '1:action:(" trim(all_actions) ")' \\"
    if (operand_kind[c] == "program")
        print "    '(-)1:program:_command_names -e' '*::argument:_normal' ;;"
    else
        print "    '*:" operand_kind[c] ":" source_of(operand_kind[c]) "' ;;"
}

END {
    print "#compdef clew\n\nlocal -a subcommands=("
    for (n = 1; n <= command_count; n++)
        print "    '" commands[n] ":" escaped(summary[commands[n]]) "'"
    print ")\nif ((CURRENT == 2)); then"
    print "    _arguments '--help[list the commands]' '--version[show the version]' \\"
    print "        '1: :{_describe command subcommands}'"
    print "    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in"
    for (n = 1; n <= command_count; n++)
        print_command(commands[n])
    print "esac"
}
