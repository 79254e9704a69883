/* Compiles the C-like expressions of probe files into the steps that the recorder runs. */
#include <collector.h>
#include <errno.h>
#include <probe_set.h>
#include <string.h>
#include <wire/probe.h>

enum { MOST_NESTING = 32 };

G_STATIC_ASSERT(WIRE_MAX_HELPERS <= 64); /* each is a bit of probe_rule.helpers */

struct parser {
    struct probe_set *set;
    struct probe_rule *rule;
    const char *text, *at;
    unsigned inputs;
    int operands, nesting;
    GError *error;
};

static const struct binary {
    const char *sign;
    int precedence;
    enum wire_operation operation; /* a jump for those that may skip their right side */
} binaries[] = {
    {"||", 1, WIRE_OP_JUMP},  {"&&", 2, WIRE_OP_JUMP_IF_ZERO},     {"&", 3, WIRE_OP_AND},
    {"==", 4, WIRE_OP_EQUAL}, {"!=", 4, WIRE_OP_UNEQUAL},          {"<=", 5, WIRE_OP_LESS_OR_EQUAL},
    {"<", 5, WIRE_OP_LESS},   {">=", 5, WIRE_OP_GREATER_OR_EQUAL}, {">", 5, WIRE_OP_GREATER},
    {"+", 6, WIRE_OP_ADD},    {"-", 6, WIRE_OP_SUBTRACT},          {"*", 7, WIRE_OP_MULTIPLY},
    {"/", 7, WIRE_OP_DIVIDE},
};

static const struct word {
    const char *name;
    enum wire_operation operation;
    int detail; /* a function's operand; the input that a variable is */
} functions[] = {{"read8", WIRE_OP_READ, 1},
                 {"read16", WIRE_OP_READ, 2},
                 {"read32", WIRE_OP_READ, 4},
                 {"read64", WIRE_OP_READ, 8},
                 {"int32", WIRE_OP_SIGNED, 0},
                 {"uint32", WIRE_OP_UNSIGNED, 0},
                 {0}},
  variables[] = {{"result", WIRE_OP_RESULT, INPUT_RESULT},
                 {"object", WIRE_OP_OBJECT, INPUT_OBJECT},
                 {"index", WIRE_OP_INDEX, INPUT_INDEX},
                 {0}};

static void parse_choice(struct parser *parser);

G_GNUC_PRINTF(3, 4)
static void complain(struct parser *parser, const char *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!parser->error)
        g_set_error(&parser->error, COLLECTOR_ERROR, 0, "%s, at character %ld of the expression",
                    cause, g_utf8_pointer_to_offset(parser->text, at) + 1);
    parser->at += strlen(parser->at);
}

static unsigned add_step(struct probe_set *set, struct wire_step step)
{
    g_array_append_val(set->steps, step);
    return set->steps->len - 1;
}

static unsigned emit(struct parser *parser, enum wire_operation operation, int64_t operand)
{
    if (operation != WIRE_OP_END && operation <= WIRE_OP_COUNTER)
        parser->operands++;
    else if (operation >= WIRE_OP_JUMP_IF_ZERO)
        parser->operands--;
    if (parser->operands > WIRE_MAX_OPERANDS)
        complain(parser, parser->at, "more than %d values are pending", WIRE_MAX_OPERANDS);
    return add_step(parser->set, (struct wire_step){operation, 0, operand});
}

static void land_here(struct parser *parser, unsigned jump)
{
    g_array_index(parser->set->steps, struct wire_step, jump).operand = parser->set->steps->len;
}

static bool comes_next(struct parser *parser, const char *sign)
{
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    return g_str_has_prefix(parser->at, sign);
}

static bool accept(struct parser *parser, const char *sign)
{
    bool is_there = comes_next(parser, sign);
    parser->at += is_there ? strlen(sign) : 0;
    return is_there;
}

static void expect(struct parser *parser, const char *sign)
{
    if (!accept(parser, sign))
        complain(parser, parser->at, "expected \"%s\"", sign);
}

static const struct word *find_word(const struct word *words, const char *name)
{
    while (words->name && !g_str_equal(words->name, name))
        words++;
    return words->name ? words : NULL;
}

void probe_set_ask_lua(struct probe_set *set)
{
    static const char *const names[WIRE_LUA_HELPERS] = {[WIRE_LUA_TOPOINTER] = "lua_topointer",
                                                        [WIRE_LUA_GETSTACK] = "lua_getstack",
                                                        [WIRE_LUA_GETINFO] = "lua_getinfo"};
    if (set->lua_helpers_end)
        return;
    for (size_t i = 0; i < WIRE_LUA_HELPERS; i++)
        g_ptr_array_add(set->helpers, (char *)names[i]);
    set->lua_helpers_end = set->helpers->len;
}

static void parse_call(struct parser *parser, const char *name)
{
    parse_choice(parser);
    if (g_str_equal(name, "lua_registry")) {
        expect(parser, ",");
        parse_choice(parser);
        expect(parser, ")");
        emit(parser, WIRE_OP_LUA_REGISTRY, 0);
        probe_set_ask_lua(parser->set);
        return;
    }
    expect(parser, ")");
    const struct word *function = find_word(functions, name);
    if (function) {
        emit(parser, function->operation, function->detail);
        return;
    }
    GPtrArray *helpers = parser->set->helpers;
    const char *helper = probe_set_text(parser->set, name);
    unsigned number = helpers->len;
    if (!g_ptr_array_find(helpers, helper, &number))
        g_ptr_array_add(helpers, (char *)helper);
    parser->rule->helpers |= UINT64_C(1) << number % WIRE_MAX_HELPERS; /* more are refused later */
    emit(parser, WIRE_OP_CALL, number);
}

static void parse_look_up(struct parser *parser, const char *start, const char *name)
{
    const struct wire_step *step = g_hash_table_lookup(parser->rule->probe->tables, name);
    if (!step) {
        complain(parser, start, "there is no table \"%s\"", name);
        return;
    }
    parse_choice(parser);
    expect(parser, "]");
    add_step(parser->set, *step);
}

static void parse_variable(struct parser *parser, const char *start, const char *name)
{
    static const struct word argument = {"arg", WIRE_OP_ARGUMENT, INPUT_ARGUMENTS};
    const struct word *variable = find_word(variables, name);
    guint64 number = 0;
    if (g_str_has_prefix(name, argument.name) &&
        g_ascii_string_to_unsigned(name + strlen(argument.name), 10, 0, WIRE_PROBE_ARGUMENTS - 1,
                                   &number, NULL))
        variable = &argument;
    if (!variable) {
        complain(parser, start, "\"%s\" is none of arg0 to arg%d, result, object and index", name,
                 WIRE_PROBE_ARGUMENTS - 1);
    } else if (!(parser->inputs & (unsigned)variable->detail)) {
        complain(parser, start, "\"%s\" has no value here", name);
    } else {
        parser->rule->is_after |= variable->detail == INPUT_RESULT;
        emit(parser, variable->operation, (int64_t)number);
    }
}

static void parse_number(struct parser *parser, const char *start, const char *digits, bool negated)
{
    bool is_hex = g_ascii_strncasecmp(digits, "0x", 2) == 0;
    guint64 number;
    if (!g_ascii_string_to_unsigned(digits + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, G_MAXUINT64,
                                    &number, NULL))
        complain(parser, start, "\"%s\" is not a 64-bit number", digits);
    else
        emit(parser, WIRE_OP_NUMBER, (int64_t)(negated ? -number : number));
}

static void parse_value(struct parser *parser)
{
    if (accept(parser, "(")) {
        parse_choice(parser);
        expect(parser, ")");
        return;
    }
    bool negated = accept(parser, "-");
    const char *start = parser->at;
    while (g_ascii_isalnum(*parser->at) || *parser->at == '_')
        parser->at++;
    g_autofree char *word = g_strndup(start, (size_t)(parser->at - start));
    if (g_ascii_isdigit(*word))
        parse_number(parser, start, word, negated);
    else if (!*word || negated)
        complain(parser, start, negated ? "expected a number" : "expected a value");
    else if (accept(parser, "("))
        parse_call(parser, word);
    else if (accept(parser, "["))
        parse_look_up(parser, start, word);
    else
        parse_variable(parser, start, word);
}

/* Ends the branch that `skip` jumps over, and begins the other. Gives the jump over that one. */
static unsigned begin_else(struct parser *parser, unsigned skip)
{
    unsigned done = emit(parser, WIRE_OP_JUMP, 0);
    land_here(parser, skip);
    parser->operands--;
    return done;
}

static const struct binary *next_binary(struct parser *parser)
{
    for (size_t i = 0; i < G_N_ELEMENTS(binaries); i++)
        if (comes_next(parser, binaries[i].sign))
            return &binaries[i];
    return NULL;
}

static void parse_binary(struct parser *parser, int least_precedence)
{
    parse_value(parser);
    const struct binary *binary;
    while ((binary = next_binary(parser)) && binary->precedence >= least_precedence) {
        accept(parser, binary->sign);
        if (binary->operation > WIRE_OP_JUMP_IF_ZERO) {
            parse_binary(parser, binary->precedence + 1);
            emit(parser, binary->operation, 0);
            continue;
        }
        bool is_or = binary->operation == WIRE_OP_JUMP;
        if (is_or) {
            emit(parser, WIRE_OP_NUMBER, 0);
            emit(parser, WIRE_OP_EQUAL, 0);
        }
        unsigned skip = emit(parser, WIRE_OP_JUMP_IF_ZERO, 0);
        parse_binary(parser, binary->precedence + 1);
        emit(parser, WIRE_OP_NUMBER, 0);
        emit(parser, WIRE_OP_UNEQUAL, 0);
        unsigned done = begin_else(parser, skip);
        emit(parser, WIRE_OP_NUMBER, is_or);
        land_here(parser, done);
    }
}

static void parse_choice(struct parser *parser)
{
    if (++parser->nesting > MOST_NESTING)
        complain(parser, parser->at, "nested deeper than %d levels", MOST_NESTING);
    parse_binary(parser, 0);
    if (accept(parser, "?")) {
        unsigned skip = emit(parser, WIRE_OP_JUMP_IF_ZERO, 0);
        parse_choice(parser);
        expect(parser, ":");
        unsigned done = begin_else(parser, skip);
        parse_choice(parser);
        land_here(parser, done);
    }
    parser->nesting--;
}

/* Counts and classes are read at every call, and are nearly always fields, or fields of those. */
static void shorten_fields(GArray *steps, unsigned first)
{
    const struct wire_step *step = &g_array_index(steps, struct wire_step, first);
    g_autoptr(GArray) fields = g_array_new(false, false, sizeof *step);
    if (step->operation != WIRE_OP_OBJECT)
        return;
    for (step++; step->operation != WIRE_OP_END; step++) {
        struct wire_step field = {.operation = WIRE_OP_FIELD};
        if (step[0].operation == WIRE_OP_NUMBER && step[1].operation == WIRE_OP_ADD) {
            field.operand = step->operand;
            step += 2;
        }
        if (step->operation != WIRE_OP_READ)
            return;
        field.key = (uint32_t)step->operand;
        g_array_append_val(fields, field);
    }
    if (fields->len) {
        g_array_append_val(fields, *step);
        g_array_append_vals(g_array_set_size(steps, first), fields->data, fields->len);
    }
}

probe_expression probe_compile(struct probe_set *set, struct probe_rule *rule, const char *text,
                               unsigned inputs, GError **error)
{
    struct parser parser = {set, rule, text, text, .inputs = inputs};
    unsigned first = set->steps->len;
    parse_choice(&parser);
    if (comes_next(&parser, "") && *parser.at)
        complain(&parser, parser.at, "expected an operator or the end");
    emit(&parser, WIRE_OP_END, 0);
    shorten_fields(set->steps, first);
    if (!parser.error)
        return (probe_expression)first;
    g_propagate_error(error, parser.error);
    return 0;
}

void probe_set_learn_count(struct probe_set *set, struct probe_type *type)
{
    unsigned first = add_step(set, (struct wire_step){WIRE_OP_COUNTER, 0, type->number});
    add_step(set, (struct wire_step){WIRE_OP_END, 0, 0});
    type->learns_count = true;
    for (unsigned i = 0; i < set->rules->len; i++) {
        struct probe_rule *rule = set->rules->pdata[i];
        if (rule->type == type && probe_rule_may_count(rule))
            rule->count = (probe_expression)first;
    }
}

void probe_add_table(struct probe_set *set, struct probe *probe, const char *name,
                     const GArray *entries, int64_t fallback)
{
    struct wire_step look_up = {WIRE_OP_LOOK_UP, entries->len, set->steps->len};
    for (unsigned i = 0; i < entries->len; i++) {
        struct probe_table_entry entry = g_array_index(entries, struct probe_table_entry, i);
        add_step(set, (struct wire_step){WIRE_OP_END, entry.key, entry.value});
    }
    add_step(set, (struct wire_step){WIRE_OP_END, 0, fallback});
    g_hash_table_insert(probe->tables, (char *)probe_set_text(set, name),
                        g_memdup2(&look_up, sizeof look_up));
}
