# Turns SQL files into C: a typed function for each statement, and a struct for the rows of a query.
# docs/internals/contributing.md describes the notation. The first input must be stored.h, whose
# enums are types and constants here. With -v catalog=1, the result ends in a list of statements.

BEGIN {
    add_type("integer", "int64_t ", "VALUE_INTEGER", "integer")
    add_type("id", "int64_t ", "VALUE_ID", "integer")
    add_type("optional", "int64_t ", "VALUE_OPTIONAL", "integer")
    add_type("real", "double ", "VALUE_REAL", "real")
    add_type("text", "const char *", "VALUE_TEXT", "text")
    print "#include <statement.h>"
}

function add_type(type, in_c, kind, member) {
    c_type[type] = in_c
    description[type] = kind
    union_member[type] = member
}

function fail(message) {
    printf "%s: %s: %s\n", place, name, message > "/dev/stderr"
    has_failed = 1
    exit 1
}

# A list of words has lines X(CONSTANT, "word"). A plain enum ends in the count of its constants.
function read_enums(line,    part, count, i) {
    gsub(/\/\*.*\*\//, "", line)
    if (line ~ /^ *X\(/ && split(line, part, /[(,"]/))
        constant[part[2]] = "'" part[4] "'"
    if (line ~ /^STORED_AS_WORDS\(/ && split(line, part, /[(,]/))
        add_type(part[2], "enum " part[2] " ", "VALUE_WORD, .words = " part[2] "_words", "integer")
    if (line ~ /^enum [a-z_]+ \{/ && split(line, part, " ")) {
        open_enum = part[2]
        number = 0
    }
    count = open_enum == "" ? 0 : split(line, part, /[ ,]+/)
    for (i = 1; i <= count; i++) {
        if (part[i] ~ /^[A-Z_]+$/)
            constant[last = part[i]] = number++
        if (part[i] == "};") {
            add_type(open_enum, "enum " open_enum " ", "VALUE_NUMBER, .limit = " last, "integer")
            open_enum = ""
        }
    }
}

function quoted(text,    lines, count, out, i) {
    gsub(/["\\]/, "\\\\&", text)
    count = split(text, lines, "\n")
    for (i = 1; i <= count; i++)
        if (lines[i] ~ /[^ ]/)
            out = out "\n    \"" lines[i] "\\n\""
    return out
}

function with_constants(text,    out, word) {
    while (match(text, /[A-Z]+_[A-Z_]+/)) {
        word = substr(text, RSTART, RLENGTH)
        if (!(word in constant))
            fail(word " is not in stored.h")
        out = out substr(text, 1, RSTART - 1) constant[word]
        text = substr(text, RSTART + RLENGTH)
    }
    return out text
}

# Takes "a, b::text" apart, and gives the count.
function read_fields(list, names, types,    items, count, i) {
    gsub(/[ \n]/, "", list)
    count = split(list, items, ",")
    for (i = 1; i <= count; i++) {
        names[i] = types[i] = items[i]
        sub(/::.*/, "", names[i])
        if (!sub(/.*::/, "", types[i]))
            types[i] = "integer"
        if (!(types[i] in c_type))
            fail(types[i] " is not a type")
    }
    return count
}

function column_of(expression) {
    sub(/[ \n]+$/, "", expression)
    if (!match(expression, /(^[ \n]*(DISTINCT )?([a-z_]+\.)?|[ \n]AS )[a-z_]+(::[a-z_]+)?$/))
        fail("this column needs a name:" expression)
    sub(/.*[ \n.]/, "", expression)
    return expression
}

# Gives plain SQL, and leaves in `columns` what the first SELECT outside parentheses names.
function translate(text,    out, token, depth, is_listing, expression, i, is_used) {
    columns = ""
    for (; text != ""; text = substr(text, length(token) + 1)) {
        token = substr(text, 1, match(text, /^('[^']*'|--[^\n]*|:?:?[A-Za-z_]+)/) ? RLENGTH : 1)
        if (token ~ /^--/)
            continue
        depth += (token == "(") - (token == ")")
        if (is_listing && !depth && token ~ /^(,|;|FROM)$/) {
            columns = columns (columns == "" ? "" : ",") column_of(expression)
            expression = ""
            is_listing = token == ","
        } else if (is_listing) {
            expression = expression token
        } else if (token == "SELECT" && !depth && columns == "" && out !~ /^[ \n]*INSERT/) {
            is_listing = 1
        }
        if (token ~ /^:[a-z]/) {
            for (i = 1; ":" parameter[i] != token; i++)
                if (i >= parameters)
                    fail(token " is not a parameter")
            is_used[i] = 1
            out = out "?" i
        } else if (token !~ /^::/) {
            out = out token
        }
    }
    for (i = 1; i <= parameters && table == ""; i++)
        if (!is_used[i])
            fail(":" parameter[i] " is not used")
    return with_constants(out)
}

# The parameters are in the heading, or else they are the columns of an INSERT ... VALUES (...).
function read_parameters(    list, marks, i) {
    list = heading
    gsub(/^[^(]*\(|\).*/, "", list)
    table = ""
    split("", parameter)
    if (list != "...") {
        parameters = read_fields(list, parameter, parameter_type)
        return
    }
    if (!match(body, /INTO [a-z_]+[ \n]+\([^)]*\)[ \n]+VALUES \(\.\.\.\)/))
        fail("expected INSERT INTO table (columns) VALUES (...)")
    table = list = substr(body, RSTART + 5, RLENGTH - 5)
    sub(/[ \n].*/, "", table)
    sub(/\).*/, "", list)
    sub(/.*\(/, "", list)
    parameters = read_fields(list, parameter, parameter_type)
    for (i = 1; i <= parameters; i++)
        marks = marks (i > 1 ? ", ?" : "?")
    sub(/\(\.\.\.\)/, "(" marks ")", body)
}

# A query that is "like" an earlier one fills some or all fields of that one's struct.
function emit_columns(    count, column, type, i, model) {
    count = read_fields(columns, column, type)
    model = heading
    model = sub(/.*\) like /, "", model) ? prefix model : name
    row = "struct " model "_row"
    if (model == name) {
        print row " {"
        for (i = 1; i <= count; i++)
            print "    " c_type[field_type[name, column[i]] = type[i]] column[i] ";"
        print "};"
    }
    print "static const struct statement_field " name "_columns[] = {"
    for (i = 1; i <= count; i++) {
        if (!((model, column[i]) in field_type))
            fail(model " has no column " column[i])
        printf "    {\"%s\", %s, .offset = offsetof(%s, %s)},\n", column[i],
            description[field_type[model, column[i]]], row, column[i]
    }
    print "};"
    return ",\n    .columns = " name "_columns, .column_count = " count \
        ", .row_bytes = sizeof(" row ")"
}

function emit_statement(    sql, details, declared, values, i) {
    read_parameters()
    sql = translate(body)
    if (columns != "")
        details = emit_columns()
    else if (!can_write++)
        print "#include \"store/store.h\""
    for (i = 1; i <= parameters; i++) {
        if (i == 1)
            print "static const struct statement_field " name "_parameters[] = {"
        printf "    {\"%s\", %s, .offset = 0},\n%s", parameter[i], description[parameter_type[i]],
            i == parameters ? "};\n" : ""
        declared = declared ", " c_type[parameter_type[i]] parameter[i]
        values = values "{." union_member[parameter_type[i]] " = " parameter[i] "}, "
    }
    if (parameters)
        details = details ",\n    .parameters = " name "_parameters, .parameter_count = " parameters
    if (table != "" && sql ~ /\?\);[ \n]*$/)
        details = details ",\n    .table = \"" table "\""
    printf "static const struct statement SQL_%s = {\"%s\", .sql =%s%s};\n", name, place,
        quoted(sql), details
    printf "static inline %ssql_%s(struct record *record%s)\n",
        columns == "" ? "void " : "const " row " *", name, declared
    printf "{\n    %s(record, &SQL_%s, %s);\n}\n\n",
        columns == "" ? "store_queue" : "return record_first_row", name,
        parameters ? "(const union statement_value[]){" values "}" : "NULL"
    all = all "    &SQL_" name ",\n"
}

function emit() {
    if (heading ~ /\(/)
        emit_statement()
    else if (heading != "" && !catalog)
        printf "__attribute__((unused)) static const char SQL_%s[] =%s;\n", name, quoted(body)
    heading = body = ""
}

NR == FNR { read_enums($0); next }

FNR == 1 {
    emit()
    prefix = catalog ? "file" ++files "_" : ""
}

/^-- name: / {
    emit()
    heading = name = substr($0, length("-- name: ") + 1)
    sub(/\(.*/, "", name)
    name = prefix name
    place = FILENAME ":" FNR
    next
}

heading ~ /\([^)]*$/ { heading = heading substr($0, length("--") + 1); next }

{ body = body $0 "\n" }

END {
    if (has_failed)
        exit 1
    emit()
    if (catalog)
        print "static const struct statement *const all_statements[] = {\n" all "};"
}
