/* Inflates compressed debug sections, as little of them as possible. */
#include "symbols/sections.h"

#include <glib.h>
#include <isa-l/igzip_lib.h>
#include <string.h>
#include <zstd.h>

enum { INFLATE_STEP = 64 << 10, LONGEST_LENGTH_FIELD = 12 };
enum { COMPRESSED_BY_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which is new in glibc 2.37 */

struct section {
    Elf_Scn *handle;
    GElf_Shdr original_header;
    unsigned char *bytes;
    size_t size;
    size_t ready;
    const char *problem;
    /* One of the two, for as long as there is more to inflate. */
    struct inflate_state *zlib;
    ZSTD_DStream *zstd;
    ZSTD_inBuffer input;
};

struct sections {
    bool is_whole;
    GPtrArray *changed;
    struct section *lazy[LAZY_SECTIONS];
};

static const char *const lazy_names[LAZY_SECTIONS] = {".debug_info", ".debug_line"};
static const char *const needed_names[] = {
    ".debug_info",   ".debug_line",     ".debug_abbrev", ".debug_aranges",
    ".debug_str",    ".debug_line_str", ".debug_addr",   ".debug_str_offsets",
    ".debug_ranges", ".debug_rnglists", ".debug_types",  NULL,
};

static bool inflate_zlib(struct section *section, size_t goal)
{
    section->zlib->next_out = section->bytes + section->ready;
    section->zlib->avail_out = goal - section->ready;
    return isal_inflate(section->zlib) == ISAL_DECOMP_OK && !section->zlib->avail_out;
}

/* lld and mold write many frames, and a call stops at the end of each. */
static bool inflate_zstd(struct section *section, size_t goal)
{
    ZSTD_outBuffer output = {section->bytes, goal, section->ready};
    while (output.pos < goal) {
        size_t before = section->input.pos + output.pos;
        if (ZSTD_isError(ZSTD_decompressStream(section->zstd, &output, &section->input)) ||
            section->input.pos + output.pos == before)
            return false;
    }
    return true;
}

static void stop_inflating(struct section *section)
{
    g_clear_pointer(&section->zlib, g_free);
    ZSTD_freeDStream(g_steal_pointer(&section->zstd));
}

static void reach(struct section *section, uint64_t end)
{
    if ((!section->zlib && !section->zstd) || end <= section->ready)
        return;
    size_t goal = MIN(section->size, MAX(end, section->ready + INFLATE_STEP));
    if (!(section->zlib ? inflate_zlib : inflate_zstd)(section, goal))
        section->problem = DEBUG_INFO_IS_DAMAGED;
    section->ready = goal;
    if (section->problem || goal == section->size)
        stop_inflating(section);
}

/* False leaves the section to libelf, which may do better. */
static bool start_inflating(struct section *section, Elf *elf, Elf_Scn *handle)
{
    GElf_Chdr compression;
    Elf_Data *data = elf_getdata(handle, NULL);
    if (!data || !gelf_getchdr(handle, &compression))
        return false;
    bool is_zlib = compression.ch_type == ELFCOMPRESS_ZLIB;
    if (!is_zlib && compression.ch_type != COMPRESSED_BY_ZSTD)
        section->problem = "its debug information is compressed in an unknown format";
    if (section->problem || (is_zlib && MAX(compression.ch_size, data->d_size) > UINT32_MAX) ||
        !(section->bytes = g_try_malloc0(compression.ch_size)))
        return false;
    size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    unsigned char *input = (unsigned char *)data->d_buf + skipped;
    section->size = compression.ch_size;
    if (is_zlib) {
        section->zlib = g_new(struct inflate_state, 1);
        isal_inflate_init(section->zlib);
        section->zlib->crc_flag = ISAL_ZLIB;
        section->zlib->next_in = input;
        section->zlib->avail_in = data->d_size - skipped;
    } else {
        section->zstd = ZSTD_createDStream();
        section->input = (ZSTD_inBuffer){input, data->d_size - skipped, 0};
    }
    data->d_buf = section->bytes;
    data->d_size = section->size;
    data->d_type = ELF_T_BYTE;
    return true;
}

static void prepare(struct sections *sections, struct elf_file *file, Elf_Scn *handle,
                    GElf_Shdr header)
{
    const char *name = elf_file_section_name(file, &header);
    if (!g_str_has_prefix(name, ".debug_"))
        return;
    struct section *section = g_new0(struct section, 1);
    section->handle = handle;
    section->original_header = header;
    g_ptr_array_add(sections->changed, section);

    if (!sections->is_whole && !g_strv_contains(needed_names, name))
        header.sh_type = SHT_NOBITS;
    else if (start_inflating(section, file->elf, handle))
        header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    gelf_update_shdr(handle, &header);

    for (int which = 0; which < LAZY_SECTIONS && !sections->is_whole; which++) {
        if (strcmp(name, lazy_names[which]) == 0) {
            sections->lazy[which] = section;
            return;
        }
    }
    reach(section, UINT64_MAX);
}

static void free_section(void *pointer)
{
    struct section *section = pointer;
    /* The header lies in the mapping, which may be read again later. */
    gelf_update_shdr(section->handle, &section->original_header);
    stop_inflating(section);
    g_free(section->bytes);
    g_free(section);
}

struct sections *sections_new(struct elf_file *file, bool is_whole)
{
    struct sections *sections = g_new0(struct sections, 1);
    sections->is_whole = is_whole;
    sections->changed = g_ptr_array_new_with_free_func(free_section);
    GElf_Shdr header;
    for (Elf_Scn *handle = NULL; (handle = elf_nextscn(file->elf, handle));)
        if (gelf_getshdr(handle, &header) && (header.sh_flags & SHF_COMPRESSED))
            prepare(sections, file, handle, header);
    return sections;
}

void sections_free(struct sections *sections)
{
    g_ptr_array_unref(sections->changed);
    g_free(sections);
}

const char *sections_problem(const struct sections *sections)
{
    for (unsigned i = 0; i < sections->changed->len; i++)
        if (((const struct section *)sections->changed->pdata[i])->problem)
            return ((const struct section *)sections->changed->pdata[i])->problem;
    return NULL;
}

size_t read_unit_length(const unsigned char *unit, size_t available, uint64_t *length)
{
    uint32_t narrow;
    if (available < LONGEST_LENGTH_FIELD)
        return 0;
    memcpy(&narrow, unit, sizeof narrow);
    *length = narrow;
    if (narrow != UINT32_MAX)
        return sizeof narrow;
    memcpy(length, unit + sizeof narrow, sizeof *length);
    return LONGEST_LENGTH_FIELD;
}

void sections_reach_unit(struct sections *sections, enum lazy_section which, uint64_t offset)
{
    struct section *section = sections->lazy[which];
    if (!section || offset >= section->size)
        return;
    reach(section, offset + LONGEST_LENGTH_FIELD);
    uint64_t length;
    size_t field = read_unit_length(section->bytes + offset, section->size - offset, &length);
    if (field)
        reach(section, offset + field + MIN(length, section->size));
}

void sections_reach_end(struct sections *sections, enum lazy_section which)
{
    if (sections->lazy[which])
        reach(sections->lazy[which], UINT64_MAX);
}
