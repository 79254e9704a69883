# Turns a text file into C string constants, so that SQL, CSS and JavaScript keep their own files.
# "-- name: insert_site" starts the constant SQL_insert_site. A file with no such line becomes
# one constant named after it: page.css gives FILE_page_css. Lines before the first name are dropped.

function quoted(line,    out, i, c) {
    for (i = 1; i <= length(line); i++) {
        c = substr(line, i, 1)
        out = out (c == "\\" || c == "\"" || c == "?" ? "\\" : "") c
    }
    return "    \"" out "\\n\"\n"
}

function emit() {
    printf "__attribute__((unused)) static const char %s[] =\n%s    \"\";\n", name, body
}

/^-- name: / {
    if (name != "")
        emit()
    name = "SQL_" $3
    body = ""
    next
}

{ body = body quoted($0) }

END {
    if (name == "") {
        name = FILENAME
        sub(/.*\//, "", name)
        gsub(/[^A-Za-z0-9]/, "_", name)
        name = "FILE_" name
    }
    emit()
}
