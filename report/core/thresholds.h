/* The numbers that analyses decide by. Users set them with --set NAME=VALUE or in the policy. */
#ifndef REPORT_THRESHOLDS_H
#define REPORT_THRESHOLDS_H

#include "input/quantity.h"

/* X(id, name, unit, default, meaning). docs/internals/thresholds.md must list each one. */
#define THRESHOLDS(X)                                                                             \
    X(BASELINE_COUNT_TOLERANCE, "baseline.count_tolerance", UNIT_SHARE, 0,                        \
      "How far a finding's count may exceed the baseline's")                                      \
    X(BASELINE_BYTES_TOLERANCE, "baseline.bytes_tolerance", UNIT_SHARE, 0.1,                      \
      "How far a finding's bytes may exceed the baseline's")                                      \
    X(BLAME_MIN_CERTAINTY, "blame.min_certainty", UNIT_SHARE, 0.95,                               \
      "How likely an inferred line must be not to be called ambiguous")                           \
    X(BUDGET_MIN_CYCLES, "budget.min_cycles", UNIT_COUNT, 5,                                      \
      "The cycle marks of one name that growth_per_cycle needs; at least 3")                      \
    X(BURST_FACTOR, "burst.factor", UNIT_NUMBER, 10, "How many times the usual frame a burst is") \
    X(BURST_MIN_COUNT, "burst.min_count", UNIT_COUNT, 100,                                        \
      "The fewest objects or blocks in a burst")                                                  \
    X(BURST_MIN_BYTES, "burst.min_bytes", UNIT_BYTES, 16 << 20,                                   \
      "The least that a burst of a few large blocks allocates")                                   \
    X(BURST_MIN_FRAMES, "burst.min_frames", UNIT_COUNT, 5,                                        \
      "The frames of play that it takes to know a usual one")                                     \
    X(CHURN_MAX_GAP_FRAMES, "churn.max_gap_frames", UNIT_COUNT, 30,                               \
      "The longest gap after which a reload is soon")                                             \
    X(CHURN_MIN_RELOADS, "churn.min_reloads", UNIT_COUNT, 4,                                      \
      "The needless reloads of one asset that make churn")                                        \
    X(CHURN_MIN_VISIT_FRAMES, "churn.min_visit_frames", UNIT_COUNT, 15,                           \
      "The shortest visit to a scene that has no marks")                                          \
    X(CHURN_MIN_SCENE_ASSETS, "churn.min_scene_assets", UNIT_COUNT, 3,                            \
      "The assets that must leave together to count as a scene")                                  \
    X(FRAGMENTATION_FACTOR, "fragmentation.factor", UNIT_NUMBER, 2,                               \
      "How many times the live heap the resident free space is; at least 1")                      \
    X(FRAGMENTATION_MIN_BYTES, "fragmentation.min_bytes", UNIT_BYTES, 32 << 20,                   \
      "The least resident free space; at least 16 MiB")                                           \
    X(FRAGMENTATION_MIN_SPAN, "fragmentation.min_span", UNIT_SHARE, 0.25,                         \
      "The share of a process's life from which free space has lasted")                           \
    X(FRAGMENTATION_MIN_TIME, "fragmentation.min_time", UNIT_DURATION, 1e9,                       \
      "The least time for that")                                                                  \
    X(FRAMES_START_UP, "frames.start_up", UNIT_COUNT, 3,                                          \
      "The first frames, which are expected to be heavy")                                         \
    X(FRAMES_USUAL_SHARE, "frames.usual_share", UNIT_SHARE, 0.75,                                 \
      "The share of the frames of play that a usual one is no lighter than")                      \
    X(HEALTH_MIN_IDLE_FRAMES, "health.min_idle_frames", UNIT_COUNT, 200,                          \
      "How long before the end a resource must have gone idle")                                   \
    X(HEALTH_MIN_STUCK_FRAMES, "health.min_stuck_frames", UNIT_COUNT, 60,                         \
      "How long before the end a load that never ended must have begun")                          \
    X(HEALTH_MIN_STUCK_TIME, "health.min_stuck_time", UNIT_DURATION, 10e9,                        \
      "The time after which a load that has not ended is stuck")                                  \
    X(HEALTH_MIN_TEARDOWN_UNLOADS, "health.min_teardown_unloads", UNIT_COUNT, 4,                  \
      "The fewest unloads in the frame of a teardown")                                            \
    X(HEALTH_MAX_UNUSED_SHARE, "health.max_unused_share", UNIT_SHARE, 0.5,                        \
      "The share of a line's prefetches that may go unused with only a note")                     \
    X(INSTANCE_MAX_BYTES, "instance.max_bytes", UNIT_BYTES, 1024,                                 \
      "Objects below this size that share a key may be instances, not copies")                    \
    X(INSTANCE_MIN_COPIES, "instance.min_copies", UNIT_COUNT, 16,                                 \
      "How many such objects are instances even if their key is a path")                          \
    X(OVERLAP_MAX_FRAMES, "overlap.max_frames", UNIT_COUNT, 60,                                   \
      "How far from the peak a switch of scenes may begin or end")                                \
    X(OVERLAP_MIN_PEAK_BYTES, "overlap.min_peak_bytes", UNIT_BYTES, 16 << 10,                     \
      "The smallest peak of assets that is examined")                                             \
    X(OVERLAP_MIN_SHARE, "overlap.min_share", UNIT_SHARE, 0.25,                                   \
      "The share of the peak that each of the two scenes has")                                    \
    X(POOL_HEADROOM, "pool.headroom", UNIT_NUMBER, 0.25,                                          \
      "What a suggested size adds, as a multiple of the high-water mark")                         \
    X(POOL_LATE_SHARE, "pool.late_share", UNIT_SHARE, 0.25,                                       \
      "A pool is still growing if its mark rose in this last part of the run")                    \
    X(STORM_MAX_REFERENCES, "storm.max_references", UNIT_COUNT, 10000,                            \
      "More references than this on one object are outlandish")                                   \
    X(STORM_MIN_FRAMES, "storm.min_frames", UNIT_COUNT, 10,                                       \
      "The frames in a row that make a storm of takes that are kept")                             \
    X(STORM_MIN_KEPT_TAKES, "storm.min_kept_takes", UNIT_COUNT, 1000,                             \
      "The takes in a single frame that make a storm even if they are kept")                      \
    X(STORM_MIN_TAKES, "storm.min_takes", UNIT_COUNT, 64,                                         \
      "The takes of one asset by one line in one frame that make a storm")                        \
    X(STAIRS_MIN_STEPS, "stairs.min_steps", UNIT_COUNT, 3, "The fewest steps of a stair-step")    \
    X(STAIRS_MIN_SPAN, "stairs.min_span", UNIT_SHARE, 1.0 / 3,                                    \
      "How much of the run the steps of an error span; half of it for a warning")                 \
    X(STAIRS_MIN_EQUAL_CYCLES, "stairs.min_equal_cycles", UNIT_COUNT, 8,                          \
      "The cycles from which equal steps can be an error")                                        \
    X(STAIRS_MIN_UNEVEN_CYCLES, "stairs.min_uneven_cycles", UNIT_COUNT, 20,                       \
      "The cycles from which uneven steps can be an error")                                       \
    X(STAIRS_MIN_DOUBLING_CYCLES, "stairs.min_doubling_cycles", UNIT_COUNT, 100,                  \
      "The cycles of steady doubling from which a container is an error")                         \
    X(STAIRS_MAX_EQUAL_CHANCE, "stairs.max_equal_chance", UNIT_NUMBER, 1e-4,                      \
      "The most that the product of 1/k over equal steps may be")                                 \
    X(STAIRS_MAX_TAIL_CHANCE, "stairs.max_tail_chance", UNIT_NUMBER, 2e-5,                        \
      "The most chance that equal steps after larger ones are the tail of a cache")               \
    X(STAIRS_MAX_RECORD_CHANCE, "stairs.max_record_chance", UNIT_NUMBER, 1e-5,                    \
      "The most chance that the uneven steps of an error are a high-water mark")                  \
    X(STAIRS_MAX_WARNING_CHANCE, "stairs.max_warning_chance", UNIT_NUMBER, 0.15,                  \
      "The same chance for a warning")                                                            \
    X(STAIRS_MIN_ERROR_SCORE, "stairs.min_error_score", UNIT_NUMBER, 2.7,                         \
      "By how many standard errors the uneven steps of an error outlast a fading cache")          \
    X(STAIRS_MIN_WARNING_SCORE, "stairs.min_warning_score", UNIT_NUMBER, 0.5,                     \
      "The same score for a warning")                                                             \
    X(STAIRS_MIN_WINDOWS, "stairs.min_windows", UNIT_COUNT, 10,                                   \
      "The fewest windows by which a run without cycle marks is judged")                          \
    X(STAIRS_MAX_UNMARKED_WARNINGS, "stairs.max_unmarked_warnings", UNIT_COUNT, 100,              \
      "The most warnings from windows that the report lists; track stairs lists all")             \
    X(LIBRARY_MIN_REPEATS, "library.min_repeats", UNIT_COUNT, 5,                                  \
      "The calls from one stack from which a library's own loss repeats, and is an error")        \
    X(LIBRARY_MAX_THREADS, "library.max_thread_losses", UNIT_COUNT, 32,                           \
      "The most blocks that a library's threads may lose from one stack with only a note")        \
    X(SITE_MAX_HELPERS, "site.max_helpers", UNIT_COUNT, 6,                                        \
      "The most layers of shared helpers that the choice of a site skips")                        \
    X(THREADS_MAX_AWAITING_JOIN, "threads.max_awaiting_join", UNIT_COUNT, 64,                     \
      "The most ended threads that a process which did not exit may have been about to join")     \
    X(UNRELEASED_MIN_PILE, "unreleased.min_pile", UNIT_COUNT, 8,                                  \
      "The fewest references from one line on one object that count as piling up")

enum threshold {
#define X(id, name, unit, fallback, meaning) THRESHOLD_##id,
    THRESHOLDS(X)
#undef X
        THRESHOLD_LIMIT
};

struct threshold_info {
    const char *name;
    enum unit unit;
    double fallback;
    const char *meaning;
};

extern const struct threshold_info threshold_table[THRESHOLD_LIMIT];

bool threshold_by_name(const char *name, enum threshold *threshold, GError **error);

#endif
