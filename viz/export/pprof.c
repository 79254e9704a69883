/* Writes a profile as the protocol buffer that pprof reads. */
#include "words.h"

#include <viz_export.h>

#include <isa-l/igzip_lib.h>

/* The field numbers of profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING_TABLE = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum { VALUE_TYPE = 1, VALUE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINES = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4 };

enum { TYPE_VARINT = 0, TYPE_BYTES = 2 };

/* Repeated fields may come in any order, so each table entry is written when it is first used. */
struct encoder {
    GString *profile;
    GHashTable *strings, *functions; /* by text */
    GHashTable *mappings, *locations;
};

static void put_varint(GString *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(message, (char)(value | 0x80));
    g_string_append_c(message, (char)value);
}

static void put_number(GString *message, unsigned field, uint64_t value)
{
    put_varint(message, field << 3 | TYPE_VARINT);
    put_varint(message, value);
}

/* Consumes `part`. */
static void put_part(GString *message, unsigned field, GString *part)
{
    put_varint(message, field << 3 | TYPE_BYTES);
    put_varint(message, part->len);
    g_string_append_len(message, part->str, (gssize)part->len);
    g_string_free(part, TRUE);
}

static GString *pair(unsigned first_field, uint64_t first, unsigned second_field, uint64_t second)
{
    GString *message = g_string_new(NULL);
    put_number(message, first_field, first);
    put_number(message, second_field, second);
    return message;
}

static size_t known_id(GHashTable *table, const void *key)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(table, key));
}

static size_t new_id(GHashTable *table, const void *key)
{
    size_t id = g_hash_table_size(table) + 1;
    g_hash_table_insert(table, (void *)key, GSIZE_TO_POINTER(id));
    return id;
}

static size_t string_id(struct encoder *encoder, const char *text)
{
    size_t id = text && *text ? known_id(encoder->strings, text) : 0;
    if (id || !text || !*text)
        return id;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    put_part(encoder->profile, PROFILE_STRING_TABLE, g_string_new(valid));
    return new_id(encoder->strings, g_strdup(text));
}

static size_t mapping_id(struct encoder *encoder, const char *module)
{
    size_t file = string_id(encoder, module);
    size_t id = known_id(encoder->mappings, GSIZE_TO_POINTER(file));
    if (id)
        return id;
    id = new_id(encoder->mappings, GSIZE_TO_POINTER(file));
    GString *mapping = pair(MAPPING_ID, id, MAPPING_FILE, file);
    /* These tell the reader not to look for the binary. */
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
        put_number(mapping, field, true);
    put_part(encoder->profile, PROFILE_MAPPING, mapping);
    return id;
}

static size_t function_id(struct encoder *encoder, const struct viz_frame *frame)
{
    g_autofree char *place = frame->function ? NULL : words_location(frame, NULL);
    size_t name = string_id(encoder, frame->function ?: place);
    size_t file = string_id(encoder, frame->file);
    g_autofree char *key = g_strdup_printf("%zu %zu", name, file);
    size_t id = known_id(encoder->functions, key);
    if (id)
        return id;
    id = new_id(encoder->functions, g_steal_pointer(&key));
    GString *function = pair(FUNCTION_ID, id, FUNCTION_NAME, name);
    put_number(function, FUNCTION_FILE, file);
    put_part(encoder->profile, PROFILE_FUNCTION, function);
    return id;
}

static size_t location_id(struct encoder *encoder, const struct viz_frame *frame)
{
    size_t id = known_id(encoder->locations, frame);
    if (id)
        return id;
    id = new_id(encoder->locations, frame);
    GString *location = pair(LOCATION_ID, id, LOCATION_MAPPING, mapping_id(encoder, frame->module));
    put_part(location, LOCATION_LINE,
             pair(LINE_FUNCTION, function_id(encoder, frame), LINE_NUMBER, frame->line));
    put_part(encoder->profile, PROFILE_LOCATION, location);
    return id;
}

static GString *text_pair(struct encoder *encoder, unsigned first_field, const char *first,
                          unsigned second_field, const char *second)
{
    size_t first_id = string_id(encoder, first);
    return pair(first_field, first_id, second_field, string_id(encoder, second));
}

static void put_sample(struct encoder *encoder, const struct viz_profile *profile,
                       const struct viz_sample *sample)
{
    static const struct viz_frame unknown = {.function = "[unknown]"};
    GString *message = g_string_new(NULL);
    GString *locations = g_string_new(NULL), *values = g_string_new(NULL);
    for (size_t i = 0; i < sample->stack->count; i++)
        put_varint(locations, location_id(encoder, sample->stack->frames[i]));
    if (!sample->stack->count)
        put_varint(locations, location_id(encoder, &unknown));
    put_part(message, SAMPLE_LOCATIONS, locations);
    for (size_t i = 0; profile->measures[i].name; i++)
        put_varint(values, (uint64_t)sample->values[i]);
    put_part(message, SAMPLE_VALUES, values);
    for (size_t i = 0; profile->label_keys[i]; i++)
        if (sample->labels[i] && *sample->labels[i])
            put_part(message, SAMPLE_LABEL,
                     text_pair(encoder, LABEL_KEY, profile->label_keys[i], LABEL_TEXT,
                               sample->labels[i]));
    put_part(encoder->profile, PROFILE_SAMPLE, message);
}

static void put_profile(struct encoder *encoder, const struct viz_profile *profile)
{
    GString *message = encoder->profile;
    put_part(message, PROFILE_STRING_TABLE, g_string_new(""));
    mapping_id(encoder, profile->program); /* readers take the first one for the program */
    for (const struct viz_measure *measure = profile->measures; measure->name; measure++)
        put_part(message, PROFILE_SAMPLE_TYPE,
                 text_pair(encoder, VALUE_TYPE, measure->name, VALUE_UNIT, measure->unit));
    put_number(message, PROFILE_DEFAULT_SAMPLE_TYPE,
               string_id(encoder, profile->measures[profile->main_measure].name));
    put_part(message, PROFILE_PERIOD_TYPE,
             text_pair(encoder, VALUE_TYPE, "space", VALUE_UNIT, "bytes"));
    put_number(message, PROFILE_PERIOD, 1);
    put_number(message, PROFILE_TIME, (uint64_t)profile->started_ns);
    put_number(message, PROFILE_DURATION, (uint64_t)profile->duration_ns);
    for (unsigned i = 0; i < profile->comments->len; i++)
        put_number(message, PROFILE_COMMENT, string_id(encoder, profile->comments->pdata[i]));
    for (unsigned i = 0; i < profile->samples->len; i++)
        put_sample(encoder, profile, &g_array_index(profile->samples, struct viz_sample, i));
}

static bool write_gzip(const GString *bytes, FILE *file)
{
    uint8_t chunk[16384];
    g_autofree struct isal_zstream *stream = g_new(struct isal_zstream, 1);
    isal_deflate_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->end_of_stream = true;
    stream->next_in = (uint8_t *)bytes->str;
    stream->avail_in = (uint32_t)bytes->len;
    while (stream->internal_state.state != ZSTATE_END) {
        stream->next_out = chunk;
        stream->avail_out = sizeof chunk;
        if (isal_deflate(stream) != COMP_OK)
            return false;
        fwrite(chunk, 1, sizeof chunk - stream->avail_out, file);
    }
    return true;
}

bool viz_write_pprof(const struct viz_profile *profile, FILE *file, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) mappings = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) locations = g_hash_table_new(NULL, NULL);
    put_profile(&(struct encoder){bytes, strings, functions, mappings, locations}, profile);
    if (bytes->len <= G_MAXINT32 && write_gzip(bytes, file))
        return true;
    g_set_error(error, VIZ_ERROR, 0, "the profile is too large for pprof's format");
    return false;
}
