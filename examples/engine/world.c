/*
 * The level graph. The quest leads from the village to the castle.
 *
 *     village --- forest --- castle
 *        |          |
 *      swamp       mine --- tower
 */
#include "engine.h"

const enum place route[ROUTE_LENGTH] = {VILLAGE, FOREST, CASTLE};

static const enum place doors[][2] = {
    {VILLAGE, FOREST}, {FOREST, CASTLE}, {VILLAGE, SWAMP}, {FOREST, MINE}, {MINE, TOWER}};

const char *place_name(enum place place)
{
    static const char *const names[PLACES] = {"village", "forest", "castle",
                                              "swamp",   "mine",   "tower"};
    return names[place];
}

int world_distance(enum place from, enum place to)
{
    unsigned reached = 1U << from;
    int distance = 0;
    for (; !(reached >> to & 1); distance++) {
        unsigned before = reached;
        for (int i = 0; i < COUNT_OF(doors); i++) {
            unsigned both_sides = 1U << doors[i][0] | 1U << doors[i][1];
            if (before & both_sides)
                reached |= both_sides;
        }
    }
    return distance;
}
