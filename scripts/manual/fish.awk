# Prints the completion for fish.

function quoted(s)
{
    gsub(/['\\]/, "\\\\&", s)
    return "'" s "'"
}

function source_of(source_kind, words)
{
    if (source_kind == "file")
        return " -F"
    if (source_kind == "folder")
        return " -f -a '(__fish_complete_directories)'"
    if (source_kind == "pid")
        return " -f -a '(__fish_complete_pids)'"
    if (source_kind == "program")
        return " -f -a '(__fish_complete_subcommand --fcs-skip=2)'"
    return source_kind == "choice" ? " -f -a " quoted(words) : " -f"
}

function flag_specification(c, i,    name)
{
    name = flag[c, i]
    if (!sub(/^--/, " -l ", name))
        sub(/^-/, length(name) == 2 ? " -s " : " -o ", name)
    if (value_name[c, i] != "")
        name = name (is_optional[c, i] ? "" : " -r") source_of(value_kind[c, i], choices[c, i])
    return name " -d " quoted(flag_text[c, i])
}

function print_command(c,    i, start)
{
    print "\ncomplete -c clew -n '__clew_at 1' -f -a " c " -d " quoted(summary[c])
    start = "complete -c clew -n '__clew_in " c
    for (i = 1; i <= flags[c]; i++)
        print start "'" flag_specification(c, i)
    for (i = 1; i <= actions[c]; i++)
        print start "; and __clew_at 2' -f -a " action[c, i] " -d " quoted(action_text[c, i])
    if (operand_kind[c] != "file")
        print start "'" source_of(operand_kind[c])
}

END {
    print "function __clew_at\n    test (count (commandline -opc)) -eq $argv[1]\nend\n"
    print "function __clew_in\n    contains -- $argv[1] (commandline -opc)[2]\nend\n"
    print "complete -c clew -n '__clew_at 1' -l help -d 'list the commands'"
    print "complete -c clew -n '__clew_at 1' -l version -d 'show the version'"
    for (n = 1; n <= command_count; n++)
        print_command(commands[n])
}
