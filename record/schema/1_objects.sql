-- Objects, references and assets. docs/internals/bounds.md gives the limits on their history.
-- Something is alive at the snapshot that closes epoch e if born_epoch <= e < ended_epoch.

-- Objects, or references on objects, of one type that were made or taken by one stack.
CREATE TABLE object_site (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    -- 'anonymous' references have no holder, so no release names its take. They have a stack
    -- only inside a parent or keep scope, and the newest is counted as the one that came back.
    counts TEXT NOT NULL, -- objects, references or anonymous
    type TEXT,                           -- NULL if the object was never created
    stack INTEGER REFERENCES stack,
    tag TEXT,
    kept INTEGER NOT NULL,               -- made or taken inside a keep scope
    live_count INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL,         -- bytes are 0 for references
    live_gpu_bytes INTEGER NOT NULL,
    total_count INTEGER NOT NULL,
    peak_count INTEGER NOT NULL,
    peak_bytes INTEGER NOT NULL,         -- GPU bytes included
    end_stack INTEGER REFERENCES stack,  -- the usual destruction or release
    late INTEGER NOT NULL,               -- references released or moved after their holder's end
    guessed INTEGER NOT NULL,            -- references released by a holder that took nothing
    block_stack INTEGER REFERENCES stack -- allocated the memory of an object that is left at the end
);

-- A row only where the site changed since the process's previous snapshot.
CREATE TABLE object_site_change (
    snapshot INTEGER NOT NULL REFERENCES snapshot,
    site INTEGER NOT NULL REFERENCES object_site,
    live_count INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL,
    live_gpu_bytes INTEGER NOT NULL,
    PRIMARY KEY (snapshot, site)
) WITHOUT ROWID;

-- What a site has left of one epoch, at each snapshot that closes an epoch in which that changed.
CREATE TABLE object_cohort_change (
    snapshot INTEGER NOT NULL REFERENCES snapshot,
    site INTEGER NOT NULL REFERENCES object_site,
    born_epoch INTEGER NOT NULL,
    live_count INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL,
    live_gpu_bytes INTEGER NOT NULL,
    PRIMARY KEY (snapshot, site, born_epoch)
) WITHOUT ROWID;

-- Objects that are alive, are still referred to, or were alive at a mark. Ids rise with time.
CREATE TABLE object (
    id INTEGER PRIMARY KEY,
    site INTEGER NOT NULL REFERENCES object_site,
    name INTEGER NOT NULL,               -- its address or id, as a signed number
    origin INTEGER NOT NULL,             -- 0 created, 1 only referenced, 2 only named as a parent,
                                         -- 3 inherited through fork
    key TEXT,
    bytes INTEGER NOT NULL,
    gpu_bytes INTEGER NOT NULL,
    state INTEGER NOT NULL,              -- a track_state
    kept INTEGER NOT NULL,
    parent INTEGER,                      -- an object; one that ended may have no row
    born_epoch INTEGER NOT NULL,
    born_frame INTEGER NOT NULL,
    ended_epoch INTEGER,
    ended_frame INTEGER,
    ended_stack INTEGER REFERENCES stack,
    reference_count INTEGER NOT NULL,
    most_references INTEGER NOT NULL,
    rises INTEGER NOT NULL,              -- frames or epochs in which most_references rose
    last_rise_frame INTEGER NOT NULL,
    guessed INTEGER NOT NULL,            -- which holders are left is a guess: 1 among those that
                                         -- are addresses, 2 among all
    -- The outstanding references, like ones folded: a JSON array of
    -- [site, count, born_epoch, how, holder, place, holders, died, parent, copied_from, ended_epoch]
    -- with trailing zeros left out.
    --   born_epoch   the epoch in which it was taken, or last moved
    --   how          0 without a holder, 1 with one, 2 a handle
    --   holder       the object that holds it, or that the holding variable lies in
    --   place        where the holding variable lies
    --   holders      distinct holders, less one
    --   died         1 + the epoch in which the holder ended
    --   parent       the object on whose behalf it was taken
    --   copied_from  the stack that took the handle which this one copies
    held TEXT,
    -- The takes and releases that no holder pairs, since they last balanced: a JSON array of
    -- [stack, count], with releases negative.
    tally TEXT,
    -- The latest calls, oldest first: a JSON array of [action, stack, frame], where the action
    -- is 0 for a take, 1 for a release and 2 for a move.
    history TEXT,
    newest_site INTEGER REFERENCES object_site,  -- of the newest reference that has a holder
    newest_take INTEGER NOT NULL         -- rises with the time of that take, within a process
);

-- References that were released or moved since a mark, as they were, in the form of object.held.
CREATE TABLE past_reference (
    object INTEGER NOT NULL REFERENCES object,
    held TEXT NOT NULL
);

-- Processes whose history outgrew its limit. Marks that close this epoch or a later one, except
-- the last mark of a finished process, show only what outlived them to that last mark.
CREATE TABLE object_history_limit (
    process INTEGER PRIMARY KEY REFERENCES process,
    epoch INTEGER NOT NULL
);

-- Pointers that the scan at exit found between objects with references that name no holder.
CREATE TABLE object_pointer (
    holder INTEGER NOT NULL REFERENCES object, -- in which, or in a part of which, the pointer lies
    object INTEGER NOT NULL REFERENCES object
);

-- The memory around a variable that holds a reference.
CREATE TABLE holder_place (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL, -- global, block or pool
    name TEXT,                           -- of the variable, or the pool's key or type
    allocated_stack INTEGER REFERENCES stack,
    freed_stack INTEGER REFERENCES stack
);

-- The distinct tallies of objects whose references all came back, or came back too often.
CREATE TABLE balance (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    type TEXT,
    tally TEXT NOT NULL,                 -- as object.tally; sums to 0, or less if over-released
    count INTEGER NOT NULL               -- how often it was seen; may be 0
);

-- One type and key. A load is a creation, and a reload one that follows the end of every copy.
CREATE TABLE asset (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process,
    type TEXT,
    key TEXT NOT NULL,
    bytes INTEGER NOT NULL,              -- the largest seen
    gpu_bytes INTEGER NOT NULL,
    loads INTEGER NOT NULL,
    residencies INTEGER NOT NULL,        -- loads that have a row in residency
    reloads INTEGER NOT NULL,
    reload_gaps TEXT NOT NULL,           -- JSON: element i counts gaps below 2^i frames
    reload_stack INTEGER REFERENCES stack,   -- the latest
    release_stack INTEGER REFERENCES stack,  -- the last release before that reload
    live_copies INTEGER NOT NULL,
    most_copies INTEGER NOT NULL,
    copy_stack INTEGER REFERENCES stack, -- the load that made most_copies
    failures INTEGER NOT NULL,
    reuses INTEGER NOT NULL,             -- from idle back to ready
    prefetches INTEGER NOT NULL,
    unused_prefetches INTEGER NOT NULL,  -- of those that ended
    most_references INTEGER NOT NULL,    -- on one copy
    loading_ns INTEGER NOT NULL          -- queued, reading and processing
);

-- One stay of an asset in memory.
CREATE TABLE residency (
    id INTEGER PRIMARY KEY,
    asset INTEGER NOT NULL REFERENCES asset,
    object INTEGER NOT NULL,             -- it may have no row
    bytes INTEGER NOT NULL,              -- the largest seen
    gpu_bytes INTEGER NOT NULL,
    load_stack INTEGER REFERENCES stack,
    loaded_ns INTEGER NOT NULL,
    loaded_frame INTEGER NOT NULL,
    loaded_epoch INTEGER NOT NULL,
    filled_ns INTEGER,                   -- when it first had bytes
    filled_frame INTEGER,
    release_stack INTEGER REFERENCES stack,  -- the latest release that left no reference
    released_frame INTEGER,              -- NULL again once it is taken
    unload_stack INTEGER REFERENCES stack,
    unloaded_ns INTEGER,
    unloaded_frame INTEGER,
    unloaded_epoch INTEGER,
    kept INTEGER NOT NULL,
    state INTEGER NOT NULL,              -- the latest track_state, since state_ns and state_frame
    state_ns INTEGER NOT NULL,
    state_frame INTEGER NOT NULL,
    ns_in_state TEXT NOT NULL,           -- JSON by track_state, up to state_ns or the unload
    changes TEXT NOT NULL,               -- JSON: the first [state, ns, frame] that it announced
    ready_ns INTEGER,                    -- when it first said so
    reuses INTEGER NOT NULL,
    prefetch_priority INTEGER,           -- NULL unless prefetched
    takes INTEGER NOT NULL,
    uses INTEGER NOT NULL,
    first_use_ns INTEGER,
    failure TEXT,                        -- '' if it failed without a reason
    needs TEXT,                          -- JSON: the objects that it depends on
    parent INTEGER                       -- an object
);

-- Stacks that took one asset 8 times or more in a frame, other than the first or a loading one.
-- A stack also has a row for the first asset that it took, and for any that it took 256 times.
CREATE TABLE take_rate (
    asset INTEGER NOT NULL REFERENCES asset,
    stack INTEGER NOT NULL,              -- 0 if unknown
    most INTEGER NOT NULL,               -- in one frame
    most_frame INTEGER NOT NULL,
    brief_most INTEGER NOT NULL,         -- in a frame that also released half as many
    brief_frame INTEGER NOT NULL,
    run_most INTEGER NOT NULL,           -- in the heaviest run of frames with like counts
    run_frame INTEGER NOT NULL,
    run_frames INTEGER NOT NULL,
    busy_frames INTEGER NOT NULL,
    takes INTEGER NOT NULL,              -- when the row was written
    PRIMARY KEY (asset, stack)
) WITHOUT ROWID;

-- Frames in which objects came or went. In a long run, ordinary frames share a row.
CREATE TABLE object_frame (
    process INTEGER NOT NULL REFERENCES process,
    number INTEGER NOT NULL,
    frames INTEGER NOT NULL,             -- how many it sums, from number on
    created INTEGER NOT NULL,
    created_bytes INTEGER NOT NULL,      -- GPU bytes and later growth included
    loads INTEGER NOT NULL,              -- created with a key
    destroyed INTEGER NOT NULL,
    destroyed_bytes INTEGER NOT NULL,
    unloads INTEGER NOT NULL,
    live_count INTEGER NOT NULL,         -- at the end
    live_bytes INTEGER NOT NULL,
    peak_bytes INTEGER NOT NULL,
    PRIMARY KEY (process, number)
) WITHOUT ROWID;

-- The main sources of each frame that has a row of its own.
CREATE TABLE object_frame_source (
    process INTEGER NOT NULL REFERENCES process,
    number INTEGER NOT NULL,
    action TEXT NOT NULL, -- create or destroy
    stack INTEGER REFERENCES stack,
    type TEXT,
    count INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    key TEXT                             -- if they all had the same one
);
CREATE INDEX object_frame_source_by_frame ON object_frame_source (process, number);
