# Fills in the last file, clew.3.in, with the first sentence of each header before it.

FILENAME ~ /\.h$/ {
    if (FNR == 1) {
        header = FILENAME
        sub(/.*\//, "", header)
        sentence = ""
        is_reading = 1
    }
    if (is_reading) {
        sub(/^ ?\/?\*+\/? */, "")
        sentence = sentence $0 ($0 == "" ? "" : " ")
        is_reading = !sub(/\. .*| \*\/.*/, ".", sentence)
        if (!is_reading)
            headers = headers "\n.TP\n.I <clew/" header ">\n" sentence
    }
    next
}

$0 == "@HEADERS@" { print substr(headers, 2); next }
{ sub(/@VERSION@/, version); print }
