-- The tables of hashwarp.db. A release that changes them raises SCHEMA_VERSION in database_file.c,
-- and migrates the earlier versions there. Times are Unix times in seconds. Hashes and other bytes
-- are hexadecimal text, as nodes print them.
--
-- Several processes may use one database. A column named `run` holds the number of the process
-- that answers for the row: this_run() gives ours, and is_running(run) tells if that one lives.

-- The sums over every run. There is one row.
CREATE TABLE totals (
    seconds REAL NOT NULL DEFAULT 0,
    hashes REAL NOT NULL DEFAULT 0,
    energy_joules REAL NOT NULL DEFAULT 0,
    accepted INTEGER NOT NULL DEFAULT 0,
    rejected INTEGER NOT NULL DEFAULT 0,
    stale INTEGER NOT NULL DEFAULT 0,
    best_share REAL NOT NULL DEFAULT 0,
    unlisted_blocks INTEGER NOT NULL DEFAULT 0 -- accepted blocks that have no row in `blocks`
);
INSERT INTO totals DEFAULT VALUES;

-- Every block that was found. The columns are the fields of struct found_block.
CREATE TABLE blocks (
    hash TEXT NOT NULL UNIQUE,
    time REAL NOT NULL,
    height INTEGER NOT NULL,
    reward INTEGER NOT NULL,
    source TEXT NOT NULL,
    is_from_node INTEGER NOT NULL,
    chain TEXT NOT NULL,
    network TEXT NOT NULL,
    genesis TEXT NOT NULL,
    device TEXT NOT NULL,
    difficulty REAL NOT NULL,
    header TEXT NOT NULL,
    extranonce TEXT NOT NULL,
    state TEXT NOT NULL,
    changed REAL NOT NULL,
    reason TEXT NOT NULL,
    is_fault INTEGER NOT NULL,
    run INTEGER
);
CREATE INDEX blocks_by_time ON blocks (time);
CREATE INDEX blocks_by_state ON blocks (state, time);
CREATE INDEX blocks_by_height ON blocks (height, time);
CREATE INDEX confirmed_blocks ON blocks (source, genesis, time) WHERE state = 'confirmed';
CREATE INDEX faulty_blocks ON blocks (changed) WHERE is_fault;

-- What it takes to submit a node's block. It is kept until the block is confirmed.
CREATE TABLE block_bytes (
    hash TEXT PRIMARY KEY,
    url TEXT NOT NULL,
    work_id TEXT NOT NULL,
    hex TEXT NOT NULL
);
CREATE TRIGGER drop_confirmed_bytes AFTER UPDATE OF state ON blocks WHEN new.state = 'confirmed'
BEGIN
    DELETE FROM block_bytes WHERE hash = new.hash;
END;

-- The height of the tip of each source's chain, from which its blocks' confirmations follow.
CREATE TABLE tips (
    source TEXT NOT NULL,
    genesis TEXT NOT NULL,
    height INTEGER NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (source, genesis)
) WITHOUT ROWID;

-- The count and the rewards of the blocks of each chain in each state. The two triggers keep them,
-- so that no start has to read every block. A pool's block pays the pool, and adds no units.
CREATE TABLE tallies (
    chain TEXT NOT NULL,
    network TEXT NOT NULL,
    genesis TEXT NOT NULL,
    state TEXT NOT NULL,
    blocks INTEGER NOT NULL,
    units INTEGER NOT NULL,
    PRIMARY KEY (chain, network, genesis, state)
) WITHOUT ROWID;
CREATE TRIGGER tally_new_block AFTER INSERT ON blocks
BEGIN
    INSERT INTO tallies
        VALUES (new.chain, new.network, new.genesis, new.state, 1, new.reward * new.is_from_node)
        ON CONFLICT DO UPDATE SET blocks = blocks + 1, units = units + excluded.units;
END;
CREATE TRIGGER tally_changed_block AFTER UPDATE ON blocks
BEGIN
    UPDATE tallies SET blocks = blocks - 1, units = units - old.reward * old.is_from_node
        WHERE (chain, network, genesis, state) = (old.chain, old.network, old.genesis, old.state);
    INSERT INTO tallies
        VALUES (new.chain, new.network, new.genesis, new.state, 1, new.reward * new.is_from_node)
        ON CONFLICT DO UPDATE SET blocks = blocks + 1, units = units + excluded.units;
END;

-- The webhooks that the daemon had last. An id is a hash of the URL, which is a secret.
CREATE TABLE webhooks (id TEXT PRIMARY KEY) WITHOUT ROWID;

-- The notices of blocks that a webhook has yet to take, as JSON. The rowid gives their order.
CREATE TABLE notices (
    webhook TEXT NOT NULL,
    notice TEXT NOT NULL,
    run INTEGER,
    UNIQUE (webhook, notice)
);

-- The points of the hash rate's history. Each length of point, `step`, has a fixed number of slots,
-- which report/history.c uses in a ring. The last three columns are seconds.
CREATE TABLE history (
    step INTEGER NOT NULL,
    slot INTEGER NOT NULL,
    start INTEGER NOT NULL,
    hashes REAL NOT NULL,
    mining REAL NOT NULL,
    resting REAL NOT NULL,
    stalled REAL NOT NULL,
    PRIMARY KEY (step, slot)
) WITHOUT ROWID;

-- What the owner last said with `pause` or `resume`. A device goes by its own row, or else by that
-- for all.
CREATE TABLE pauses (
    device TEXT PRIMARY KEY, -- a GPU's UUID, 'cpu' or 'all'
    until REAL               -- NULL for a pause that lasts, and 0 after a resume
) WITHOUT ROWID;

-- The files of an earlier release that have been imported, and have yet to be renamed.
CREATE TABLE imported_files (name TEXT PRIMARY KEY) WITHOUT ROWID;
