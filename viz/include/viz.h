/*
 * A format-neutral document, and the writers that turn it into text, JSON and other formats.
 *
 * A document is a tree of nodes. `key` names a node or column for programs and `label` for people;
 * NULL hides it from that audience. Nodes copy their strings, but borrow frames and stacks.
 * A builder appends to `parent`; with NULL it makes a root, for viz_free or viz_add.
 */
#ifndef VIZ_H
#define VIZ_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define VIZ_ERROR g_quark_from_static_string("viz")

/* Values */

struct viz_frame {
    const char *function, *file, *module; /* NULL if unknown */
    uint32_t line;                        /* 0 if unknown */
    uint64_t offset;                      /* in the module; set only where the line is unknown */
    bool foreign;                         /* not the user's: short stacks leave it out */
};

struct viz_stack {
    size_t count;
    const struct viz_frame *const *frames; /* innermost first */
};

enum viz_type {
    VIZ_NULL,
    VIZ_TEXT,
    VIZ_FLAG,
    VIZ_ID, /* a number that names something, such as a pid: its digits are not grouped */
    VIZ_COUNT,
    VIZ_BYTES,
    VIZ_DURATION, /* nanoseconds */
    VIZ_NUMBER,
    VIZ_SHARE, /* 0 to 1; people see a percentage */
    VIZ_FRAME,
    VIZ_STACK,
};

struct viz_value {
    enum viz_type type;
    bool is_change; /* of an integer: people see its sign */
    union {
        const char *text;
        int64_t integer;
        double number;
        const struct viz_frame *frame;
        const struct viz_stack *stack;
    };
};

#define VIZ_VALUE(kind, member, value) ((struct viz_value){.type = (kind), .member = (value)})
#define viz_null() VIZ_VALUE(VIZ_NULL, integer, 0)
#define viz_text(value) VIZ_VALUE(VIZ_TEXT, text, value)
#define viz_flag(value) VIZ_VALUE(VIZ_FLAG, integer, value)
#define viz_id(value) VIZ_VALUE(VIZ_ID, integer, value)
#define viz_count(value) VIZ_VALUE(VIZ_COUNT, integer, value)
#define viz_bytes(value) VIZ_VALUE(VIZ_BYTES, integer, value)
#define viz_duration(value) VIZ_VALUE(VIZ_DURATION, integer, value)
#define viz_number(value) VIZ_VALUE(VIZ_NUMBER, number, value)
#define viz_share(value) VIZ_VALUE(VIZ_SHARE, number, value)
#define viz_frame(value) VIZ_VALUE(VIZ_FRAME, frame, value)
#define viz_stack(value) VIZ_VALUE(VIZ_STACK, stack, value)

/* A value in words, for messages: "1.5 MiB", "12,000", "3.2 ms", "spawn (spawner.c:41)". */
struct viz_words {
    char text[256];
};
struct viz_words viz_words(struct viz_value value);
#define VIZ_WORDS(value) (viz_words(value).text) /* lasts until the end of the statement */

/* "1 block", "12,000 blocks". For 1, the first word loses its s if it has one, else the last. */
struct viz_words viz_counted(int64_t count, const char *plural);
#define VIZ_COUNTED(count, plural) (viz_counted(count, plural).text)

/* A function's name without return type, template arguments, parameters or clone suffix. */
char *viz_short_name(const char *function);

/* The same for people: "lambda in Level::play", not "Level::play::{lambda}::operator()". */
char *viz_readable_name(const char *function);

/* Nodes */

enum viz_emphasis { VIZ_PLAIN, VIZ_MUTED, VIZ_GOOD, VIZ_CAUTION, VIZ_GUILTY, VIZ_DEAD };

enum viz_severity { VIZ_SEVERITY_ERROR, VIZ_SEVERITY_WARNING, VIZ_SEVERITY_NOTE };

enum viz_outcome {
    VIZ_UNJUDGED,
    VIZ_PASSED,
    VIZ_FAILED,
    VIZ_INCOMPLETE,
    VIZ_SUPPRESSED,
    VIZ_KNOWN, /* in the baseline */
};

/* What became of a finding between two runs. */
enum viz_fate { VIZ_UNCOMPARED, VIZ_NEW, VIZ_FIXED, VIZ_UNCHECKED };

struct viz_finding {
    const char *kind, *meaning; /* `meaning` describes the kind */
    enum viz_severity severity;
    const char *confidence, *signature, *message, *advice, *unit;
    int64_t count, bytes;
    bool has_estimated_bytes;
    const struct viz_frame *site, *release_site;
    const char *release_label; /* what happened there; NULL for "released at" */
    struct viz_stack suspects, stack;
    enum viz_outcome outcome;
    const char *reason;  /* for the outcome */
    const char *program; /* the path of its process's executable */
    enum viz_fate fate;
};

struct viz_column {
    const char *key, *label;
};

struct viz_table {
    GArray *columns; /* struct viz_column */
    GArray *cells;   /* struct viz_value, row after row; a column's cells have one type, or none */
};

enum viz_chart_style { VIZ_LINES, VIZ_BARS, VIZ_STACKED };

struct viz_axis {
    const char *label;
    enum viz_type type; /* one of the integer types */
};

struct viz_point {
    int64_t x, y;
};

struct viz_series {
    const char *name;
    GArray *points; /* struct viz_point, by rising x */
    enum viz_emphasis emphasis;
};

struct viz_marker {
    int64_t x;
    const char *label;
    enum viz_emphasis emphasis;
};

struct viz_chart {
    enum viz_chart_style style;
    struct viz_axis x, y;
    GArray *series;  /* struct viz_series */
    GArray *markers; /* struct viz_marker */
};

struct viz_vertex {
    const char *label, *detail;
    const struct viz_frame *frame;
    int64_t count; /* how many like things it stands for; 0 means 1 */
    int64_t bytes;
    enum viz_emphasis emphasis;
};

struct viz_edge {
    unsigned from, to;
    const char *label;
    const struct viz_frame *frame;
    int64_t count;
    enum viz_emphasis emphasis;
    bool dashed;     /* a weaker tie, such as "made for" beside "holds" */
    bool names_tail; /* the label is a word for what `from` is, and is drawn at that end */
};

struct viz_legend_entry {
    const char *meaning;
    enum viz_emphasis emphasis;
    bool is_edge, dashed;
    bool is_remark; /* a sentence below the samples */
};

struct viz_graph {
    GArray *vertices, *edges, *legend;
};

enum viz_kind {
    VIZ_SECTION,
    VIZ_LIST,
    VIZ_PARAGRAPH,
    VIZ_FIELD,
    VIZ_TABLE,
    VIZ_TREE,
    VIZ_CHART,
    VIZ_GRAPH,
    VIZ_FINDING,
    VIZ_CHECK,
};

/*
 * How a page presents a node. Other formats take no notice, so add the last four only for a page.
 * Those are sections whose tables, named here by key with their columns, feed an interactive view.
 */
enum viz_role {
    VIZ_IN_FLOW,
    VIZ_VERDICT,  /* a paragraph that the page opens on */
    VIZ_FIGURES,  /* a section of fields, shown large below the verdict */
    VIZ_VIEW,     /* a labelled section of the document that gets a tab of its own */
    VIZ_HOLDERS,  /* a section of a finding, which text too shows right below the line */
    VIZ_FINDINGS, /* a list of them, which text opens with one line for each */
    VIZ_NOTES,    /* a list that brief text puts after those findings */
    VIZ_CHOICE,   /* a section whose labelled sections are shown one at a time */
    /*
     * Stacked charts over time with the same x values, to choose from, and:
     *   marks    time, name, number, is_own (not the start or the end), is_cycle, is_step
     *   frames   time, frame (how many had ended by then), bytes (the heap's peak around then)
     *   origins  what, site
     *   cohorts  origin, born, at, count, bytes: at mark `at`, the change in what is left of the
     *            things from `origin` that were born just before mark `born`. All are row numbers.
     */
    VIZ_TIMELINE,
    VIZ_FLAMES, /* labelled tables of a stack and a value, to choose from */
    /*
     *   lanes  key, type, bytes, loads, reloads, site
     *   spans  lane, from, to, state, starts_reload
     *   marks  time, name
     *   frames as above
     */
    VIZ_LIFECYCLE,
    /*
     *   snapshots  name, top (its first row of owners), omitted, has_types, is_first (to be shown)
     *   owners     parent (an earlier row), label, what, bytes (that it alone keeps), total,
     *              is_expired
     *   contents   owner, what, bytes, site
     *   shares     owner, from (the nearest row to the further pointer), path, relation
     */
    VIZ_OWNERS,
};

/* When people see a node. Text is brief unless it is verbose; the page is always full. */
enum viz_shown { VIZ_ALWAYS, VIZ_IN_FULL, VIZ_IN_BRIEF, VIZ_NEVER };

/* Writers read nodes directly; the rest use the builders, and may then set `emphasis`, `role`,
 * `shown`, a finding's `fate` and a check's `place`. */
struct viz_node {
    enum viz_kind kind;
    const char *key, *label;
    enum viz_emphasis emphasis;
    enum viz_role role;
    enum viz_shown shown;
    GPtrArray *children;
    GStringChunk *strings;
    union {
        struct viz_value value; /* a field's; a paragraph's text; a tree item's frame */
        struct viz_table table;
        struct viz_chart chart;
        struct viz_graph graph;
        struct viz_finding finding;
        struct {
            enum viz_outcome outcome;
            const char *message;
            const struct viz_frame *place; /* where it was asked for, or NULL */
        } check;
    };
};

/* A root section whose JSON begins with "format": 1. */
struct viz_node *viz_document(const char *title);
void viz_free(struct viz_node *node);

/* Appends a root to `parent`, which shares it: the caller still frees it. */
void viz_add(struct viz_node *parent, struct viz_node *node);

/*
 * A JSON object, and a heading. Without a key its members join the enclosing object; without a
 * label it has no heading, but people still see what it holds.
 */
struct viz_node *viz_section(struct viz_node *parent, const char *key, const char *label);

/* A JSON array of its children, which need no keys. An empty list shows no heading. */
struct viz_node *viz_list(struct viz_node *parent, const char *key, const char *label);

/* Prose for people. In a list it is also a JSON string. */
struct viz_node *viz_paragraph(struct viz_node *parent, enum viz_emphasis emphasis,
                               const char *format, ...) G_GNUC_PRINTF(3, 4);

/* One named value, which may be a frame or a stack. People do not see a null one. */
struct viz_node *viz_field(struct viz_node *parent, const char *key, const char *label,
                           struct viz_value value);

/* A JSON array of objects. `columns` ends with {0}. Text puts a row's stack beneath it. */
struct viz_node *viz_table(struct viz_node *parent, const char *key, const char *label,
                           const struct viz_column *columns);
void viz_row(struct viz_node *table, const struct viz_value *cells, size_t count);
#define VIZ_ROW(table, ...)                           \
    viz_row(table, (struct viz_value[]){__VA_ARGS__}, \
            sizeof((struct viz_value[]){__VA_ARGS__}) / sizeof(struct viz_value))

/*
 * An item of a tree: {"label", "frame", its fields, "children"}. Its children are further items
 * and fields. Put the roots in a list. `frame` may be NULL.
 */
struct viz_node *viz_tree(struct viz_node *parent, enum viz_emphasis emphasis,
                          const struct viz_frame *frame, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

struct viz_node *viz_chart(struct viz_node *parent, const char *key, const char *label,
                           enum viz_chart_style style, struct viz_axis x, struct viz_axis y);
struct viz_series *viz_chart_series(struct viz_node *chart, const char *name); /* until the next */
void viz_chart_point(struct viz_node *chart, int64_t x, int64_t y); /* of the latest series */
void viz_chart_marker(struct viz_node *chart, struct viz_marker marker);

/* Text leaves graphs out: give it a tree as well. viz_graph_vertex returns the number for edges. */
struct viz_node *viz_graph(struct viz_node *parent, const char *key, const char *label);
unsigned viz_graph_vertex(struct viz_node *graph, struct viz_vertex vertex);
void viz_graph_edge(struct viz_node *graph, struct viz_edge edge);
void viz_graph_legend(struct viz_node *graph, struct viz_legend_entry entry);

/*
 * Its children are its evidence; those with keys become further members of its JSON object.
 * People see only one line of a muted finding.
 */
struct viz_node *viz_finding(struct viz_node *parent, const struct viz_finding *finding);

/* Something other than a finding that was judged, such as a budget. */
struct viz_node *viz_check(struct viz_node *parent, const char *name, enum viz_outcome outcome,
                           const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Appends the nodes of one kind at or below `node`, in order, without looking inside them. */
void viz_collect(const struct viz_node *node, enum viz_kind kind, GPtrArray *found);

const char *viz_severity_name(enum viz_severity severity);
const char *viz_outcome_name(enum viz_outcome outcome);
const char *viz_emphasis_name(enum viz_emphasis emphasis);

/* Writers */

struct viz_output {
    FILE *file; /* the caller checks it for write errors */
    bool colour, verbose;
    const char *title; /* says what the document is about, where it stands alone; may be NULL */
    const char *root;  /* absolute; paths under it are written relative to it */
    bool is_root_elsewhere; /* than the reader would expect, so text names it */
    bool relative_json;     /* otherwise JSON keeps whole paths */
};

/* What a document must hold for a format to make sense. */
enum viz_needs { VIZ_NEEDS_VERDICT = 1, VIZ_NEEDS_GRAPH = 2, VIZ_NEEDS_CHART = 4 };

struct viz_format {
    const char *name;
    const char *extension; /* of files that are in this format unless the user says otherwise */
    unsigned needs;        /* any one of these viz_needs; 0 for nothing */
    bool (*write)(const struct viz_node *document, const struct viz_output *output, GError **error);
};

/* Text comes first; the list ends with {0}. */
extern const struct viz_format viz_formats[];

/* `text` with control characters and bytes that are not UTF-8 spelled out, for a terminal. */
char *viz_printable(const char *text);

/* The columns that viz_printable(text) takes, and that text cut to fit, ending in "..." if so. */
size_t viz_width(const char *text);
char *viz_fit(const char *text, size_t columns);

#endif
