#include "daemon/blocks/totals.h"

#include <math.h>

enum {
    /* A crash loses this much of the totals at most, and flash memory bears the rate for years. */
    SAVE_SECONDS = 30
};

static void add(struct lifetime *sum, const struct lifetime *more)
{
    sum->seconds += fmax(more->seconds, 0);
    sum->hashes += fmax(more->hashes, 0);
    sum->energy_joules += fmax(more->energy_joules, 0);
    sum->accepted += more->accepted;
    sum->rejected += more->rejected;
    sum->stale += more->stale;
    sum->best_share = fmax(sum->best_share, more->best_share);
}

static json_t *to_json(const struct lifetime *lifetime)
{
    return json_pack("[f f f I I I f]", lifetime->seconds, lifetime->hashes,
                     lifetime->energy_joules, (json_int_t)lifetime->accepted,
                     (json_int_t)lifetime->rejected, (json_int_t)lifetime->stale,
                     lifetime->best_share);
}

static void on_loaded(void *context, json_t *rows)
{
    struct totals *totals = context;
    const json_t *row = json_array_get(rows, 0);
    add(&totals->lifetime, &(struct lifetime){.seconds = sql_number(row, "seconds"),
                                              .hashes = sql_number(row, "hashes"),
                                              .energy_joules = sql_number(row, "energy_joules"),
                                              .accepted = sql_count(row, "accepted"),
                                              .rejected = sql_count(row, "rejected"),
                                              .stale = sql_count(row, "stale"),
                                              .best_share = sql_number(row, "best_share")});
    totals->unlisted_blocks = sql_count(row, "unlisted_blocks");
}

void totals_open(struct totals *totals, struct database *database)
{
    *totals = (struct totals){.database = database};
    database_read(database, "SELECT * FROM totals", NULL, on_loaded, totals);
    totals_save(totals); /* so that a disk that refuses writes shows at the start */
}

void totals_add(struct totals *totals, const struct lifetime *more)
{
    bool is_best = more->best_share > totals->lifetime.best_share;
    add(&totals->lifetime, more);
    add(&totals->unsaved, more);
    if (is_best || totals->unsaved.seconds >= SAVE_SECONDS)
        totals_save(totals);
}

/* Other runs may add to the row too, so we add to it and do not replace it. The second statement
 * restores what we know if the database has been replaced by an empty one. */
void totals_save(struct totals *totals)
{
    static const char add_unsaved[] =
        "UPDATE totals SET seconds = seconds + ?, hashes = hashes + ?, "
        "energy_joules = energy_joules + ?, accepted = accepted + ?, rejected = rejected + ?, "
        "stale = stale + ?";
    static const char raise_to_ours[] =
        "UPDATE totals SET seconds = max(seconds, ?), hashes = max(hashes, ?), "
        "energy_joules = max(energy_joules, ?), accepted = max(accepted, ?), "
        "rejected = max(rejected, ?), stale = max(stale, ?), best_share = max(best_share, ?)";
    if (!database_write(totals->database, add_unsaved, to_json(&totals->unsaved), NULL, NULL))
        return;
    totals->unsaved = (struct lifetime){0};
    database_write(totals->database, raise_to_ours, to_json(&totals->lifetime), NULL, NULL);
}
