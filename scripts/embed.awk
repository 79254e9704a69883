# Turns a text file into a C string constant, so that CSS and JavaScript keep their own files.
# The constant is named after the file: page.css gives FILE_page_css.

function quoted(line,    out, i, c) {
    for (i = 1; i <= length(line); i++) {
        c = substr(line, i, 1)
        out = out (c == "\\" || c == "\"" || c == "?" ? "\\" : "") c
    }
    return "    \"" out "\\n\"\n"
}

{ body = body quoted($0) }

END {
    name = FILENAME
    sub(/.*\//, "", name)
    gsub(/[^A-Za-z0-9]/, "_", name)
    printf "__attribute__((unused)) static const char FILE_%s[] =\n%s    \"\";\n", name, body
}
