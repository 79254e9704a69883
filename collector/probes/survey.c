/* Sums the updates for each site and offset. record/schema/2_counts.sql says what is kept. */
#include "probes/survey.h"

#include "base/map.h"
#include "probes/survey.sql.h"

enum { WORDS_OF_A_BLOCK = 6, MOST_WORDS = 1 << 18 };

struct word {
    uint64_t key; /* the site and the place */
    uint64_t least_bytes, most_bytes;
    int64_t ups, downs, freed, freed_high, revived;
    int32_t least, most;
    bool is_cut_short; /* one of its instructions has used up its ration */
};

struct touch {
    uint64_t key, word;
    uint32_t patch;
};

struct block_words {
    uint64_t start;
    uint32_t site;
    struct {
        uint16_t place_plus_one;
        int32_t value;
    } words[WORDS_OF_A_BLOCK];
};

struct survey {
    struct map words, touches, blocks;
    uint16_t *times; /* for each patch */
};

struct survey *survey_new(void)
{
    struct survey *survey = g_new(struct survey, 1);
    *survey = (struct survey){MAP_OF(struct word), MAP_OF(struct touch), MAP_OF(struct block_words),
                              g_new0(uint16_t, WIRE_MAX_PATCHES)};
    return survey;
}

static uint16_t place_of(struct surveyed update)
{
    return (uint16_t)(update.shift << CHAR_BIT | update.offset);
}

static uint64_t word_key(uint32_t site, unsigned place)
{
    return (uint64_t)site << 16 | place;
}

static void follow_value(struct survey *survey, struct word *word, struct surveyed update)
{
    struct block_words *block = map_insert(&survey->blocks, update.start);
    block->site = update.site;
    for (size_t i = 0; i < WORDS_OF_A_BLOCK; i++) {
        if (block->words[i].place_plus_one &&
            block->words[i].place_plus_one != place_of(update) + 1)
            continue;
        word->revived += block->words[i].place_plus_one && update.old <= 0 && update.change > 0;
        block->words[i].place_plus_one = place_of(update) + 1;
        block->words[i].value = update.old + update.change;
        return;
    }
}

/* From here on, some updates of its words go unseen, so their values at a free say nothing. */
static void cut_short(struct survey *survey, uint32_t patch)
{
    MAP_EACH (struct touch, touch, &survey->touches)
        if (touch->patch == patch)
            ((struct word *)map_find(&survey->words, touch->word))->is_cut_short = true;
}

void survey_note_update(struct survey *survey, struct surveyed update)
{
    uint64_t key = word_key(update.site, place_of(update));
    if (update.site && (survey->words.count < MOST_WORDS || map_find(&survey->words, key))) {
        struct word *word = map_insert(&survey->words, key);
        int32_t low = MIN(update.old, update.old + update.change),
                high = MAX(update.old, update.old + update.change);
        if (!word->most_bytes)
            *word = (struct word){key, update.bytes, update.bytes, .least = low, .most = high};
        word->least_bytes = MIN(word->least_bytes, update.bytes);
        word->most_bytes = MAX(word->most_bytes, update.bytes);
        word->least = MIN(word->least, low);
        word->most = MAX(word->most, high);
        *(update.change > 0 ? &word->ups : &word->downs) += 1;
        if (!word->is_cut_short)
            follow_value(survey, word, update);
        uint64_t touch_key = key_of_two(key, update.patch);
        *(struct touch *)map_insert(&survey->touches, touch_key) =
            (struct touch){touch_key, key, update.patch};
    }
    /* The recorder also charges the ration for what it does not send. */
    if (++survey->times[update.patch] == WIRE_RATION / 2)
        cut_short(survey, update.patch);
}

void survey_note_free(struct survey *survey, uint64_t start)
{
    struct block_words *block = map_find(&survey->blocks, start);
    for (size_t i = 0; block && i < WORDS_OF_A_BLOCK && block->words[i].place_plus_one; i++) {
        struct word *word =
            map_find(&survey->words, word_key(block->site, block->words[i].place_plus_one - 1U));
        if (!word || word->is_cut_short)
            continue;
        word->freed++;
        word->freed_high += block->words[i].value > 1;
    }
    if (block)
        map_remove(&survey->blocks, block);
}

void survey_finish(struct survey *survey, const struct wire_board *board, struct record *record)
{
    if (!survey)
        return;
    MAP_EACH (struct word, word, &survey->words)
        sql_add_changed_word(record, word->key >> 16, (uint8_t)word->key,
                             (uint8_t)(word->key >> CHAR_BIT), word->least_bytes, word->most_bytes,
                             word->ups, word->downs, word->least, word->most, word->freed,
                             word->freed_high, word->revived);
    MAP_EACH (struct touch, touch, &survey->touches)
        sql_add_word_changer(record, touch->word >> 16, (uint8_t)touch->word,
                             board->patches[touch->patch].symbol);
    map_clear(&survey->words);
    map_clear(&survey->touches);
    map_clear(&survey->blocks);
    g_free(survey->times);
    g_free(survey);
}
