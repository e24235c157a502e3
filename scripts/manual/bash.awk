# Prints the completion for bash. It needs nothing of the bash-completion package.

# The arguments for compgen.
function source_of(source_kind, words)
{
    if (source_kind == "pid")
        return "-W \"$(cd /proc && echo [0-9]*)\""
    if (source_kind == "choice")
        return "-W '" words "'"
    if (source_kind == "program")
        return "-c"
    return source_kind == "folder" ? "-d" : source_kind == "file" ? "-f" : "-W ''"
}

function print_command(c,    i, all_flags, all_actions)
{
    for (i = 1; i <= flags[c]; i++) {
        all_flags = all_flags " " flag[c, i]
        if (value_name[c, i] == "")
            continue
        printf "    '%s %s= '*", c, flag[c, i]
        if (!is_optional[c, i])
            printf " | '%s %s '*", c, flag[c, i]
        print ") from=(" source_of(value_kind[c, i], choices[c, i]) ") ;;"
    }
    print "    '" c " '*' -'*) from=(-W '" trim(all_flags) "') ;;"
    for (i = 1; i <= actions[c]; i++)
        all_actions = all_actions " " action[c, i]
    if (actions[c])
        print "    '" c " " c " '*) from=(-W '" trim(all_actions) "') ;;"
    if (operand_kind[c] == "program")
        print "    '" c " -- '* | '" c " " c " '*) from=(" source_of("program") ") ;;"
    if (operand_kind[c] == "pid")
        print "    '" c " '*) from=(" source_of("pid") ") ;;"
}

END {
    for (n = 1; n <= command_count; n++)
        all_commands = all_commands commands[n] " "
    print "_clew() {"
    print "    local command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]} from=(-f)"
    print "    local previous=${COMP_WORDS[COMP_CWORD - 1]}"
    print "    # bash splits --name=value in three."
    print "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}="
    print "    [[ $word == = ]] && previous+== word="
    print "    # The words after the program's name are the program's."
    print "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD-1} \" == *' -- '* ]] && command=--"
    print "    ((COMP_CWORD == 1)) && command="
    print "    case \"$command $previous $word\" in"
    print "    ' '*) from=(-W '" all_commands "--help --version') ;;"
    for (n = 1; n <= command_count; n++)
        print_command(commands[n])
    print "    esac"
    print "    [[ ${from[0]} == -W ]] || compopt -o filenames 2>/dev/null"
    print "    mapfile -t COMPREPLY < <(compgen \"${from[@]}\" -- \"$word\")"
    print "}"
    print "complete -F _clew clew"
}
