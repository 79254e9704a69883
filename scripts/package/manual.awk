# Fills the line @HEADER@ of a man page with the declarations and comments of track.h.
# Usage: awk -f manual.awk track.h libtrack.3.in

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    while (match(text, /`[^`]*`/))
        text = substr(text, 1, RSTART - 1) "\\fI" substr(text, RSTART + 1, RLENGTH - 2) "\\fR" \
            substr(text, RSTART + RLENGTH)
    return "\\&" text "\n"
}

# A comment describes the declarations below it, but a man page names its subject first.
function flush() {
    if (code != "")
        page = page ".PP\n.nf\n.ft B\n" code ".ft R\n.fi\n" (prose == "" ? "" : ".RS\n" prose ".RE\n")
    else if (prose != "")
        page = page ".PP\n" prose
    code = prose = ""
}

FNR != NR {
    if ($0 == "@HEADER@") printf "%s", page; else print
    next
}

/^\/\* ---- The macros/ { flush(); is_public = 0; has_ended = 1 }

/^\/\* ---- / && !has_ended {
    flush()
    is_public = 1
    in_comment = $0 !~ /\*\/$/
    gsub(/^\/\* ---- | ----.*/, "")
    page = page ".SS " $0 "\n"
    next
}

/^#else/ { is_skipped = 1 }
/^#endif/ { is_skipped = 0 }
!is_public || is_skipped || /^#(if|endif)/ { next }

/^\/\*/ { flush(); in_comment = 1 }

in_comment {
    in_comment = $0 !~ /\*\/$/
    sub(/ *\*\/$/, "")
    sub(/^(\/\*| \*) */, "")
    if ($0 != "") prose = prose roff($0)
    else if (prose != "" && in_comment) prose = prose ".PP\n"
    next
}

/^$/ { flush(); next }

/^ +X\(TRACK_/ {
    split($0, quoted, "\"")
    split($0, words, /[(,]/)
    statuses = statuses roff("    " words[2] " =" words[3] ", /* " quoted[2] " */")
    next
}

/^#define [A-Z_]*_\(/ { next }

/TRACK_STATUSES_/ {
    code = code roff("typedef enum {") roff("    TRACK_OK = 0,") statuses roff("} track_status;")
    next
}

/^ +__attribute__/ { sub(/\n$/, ";\n", code); next }

{
    sub(/^TRACK_API_ /, "")
    sub(/^                /, "     ")
    sub(/ (TRACK_NAMES?_|__attribute__).*;/, ";")
    code = code roff($0)
}
