#include "daemon/blocks/totals/lifetime.h"

#include "common/memory.h"

#include <float.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

enum {
    FORMAT = 1
};

static double add_amounts(double total, double more)
{
    return fmin(total + fmax(more, 0), DBL_MAX);
}

static uint64_t add_counts(uint64_t total, uint64_t more)
{
    return more > INT64_MAX - total ? INT64_MAX : total + more;
}

void lifetime_add(struct lifetime *total, const struct lifetime *more)
{
    total->seconds = add_amounts(total->seconds, more->seconds);
    total->hashes = add_amounts(total->hashes, more->hashes);
    total->accepted = add_counts(total->accepted, more->accepted);
    total->rejected = add_counts(total->rejected, more->rejected);
    total->stale = add_counts(total->stale, more->stale);
    total->blocks = add_counts(total->blocks, more->blocks);
    total->best_share = fmin(fmax(total->best_share, more->best_share), DBL_MAX);
}

char *lifetime_encode(const struct lifetime *lifetime)
{
    return memory_format("{\"format\": %d, \"seconds\": %.17g, \"hashes\": %.17g, "
                         "\"accepted\": %" PRIu64 ", \"rejected\": %" PRIu64 ", \"stale\": %" PRIu64
                         ", \"blocks\": %" PRIu64 ", \"best_share\": %.17g}\n",
                         FORMAT, lifetime->seconds, lifetime->hashes, lifetime->accepted,
                         lifetime->rejected, lifetime->stale, lifetime->blocks,
                         lifetime->best_share);
}

static enum lifetime_result decode_object(struct lifetime *out, json_t *root, struct error *error)
{
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    if (format > FORMAT) {
        error_format(error, "it has format %lld, and this release knows only %d", format, FORMAT);
        return LIFETIME_TOO_NEW;
    }
    struct lifetime read;
    json_int_t accepted, rejected, stale, blocks;
    json_error_t fault;
    if (json_unpack_ex(root, &fault, 0, "{s:I, s:F, s:F, s:I, s:I, s:I, s:I, s:F}", "format",
                       &format, "seconds", &read.seconds, "hashes", &read.hashes, "accepted",
                       &accepted, "rejected", &rejected, "stale", &stale, "blocks", &blocks,
                       "best_share", &read.best_share) != 0) {
        error_format(error, "%s", fault.text);
        return LIFETIME_CORRUPT;
    }
    if (format < 1 || read.seconds < 0 || read.hashes < 0 || accepted < 0 || rejected < 0 ||
        stale < 0 || blocks < 0 || read.best_share < 0) {
        error_format(error, "a number is out of range");
        return LIFETIME_CORRUPT;
    }
    read.accepted = (uint64_t)accepted;
    read.rejected = (uint64_t)rejected;
    read.stale = (uint64_t)stale;
    read.blocks = (uint64_t)blocks;
    *out = read;
    return LIFETIME_DECODED;
}

enum lifetime_result lifetime_decode(struct lifetime *out, const char *text, size_t size,
                                     struct error *error)
{
    json_error_t fault;
    json_t *root = json_loadb(text, size, JSON_REJECT_DUPLICATES, &fault);
    if (!root) {
        error_format(error, "line %d: %s", fault.line, fault.text);
        return LIFETIME_CORRUPT;
    }
    enum lifetime_result result = decode_object(out, root, error);
    json_decref(root);
    return result;
}
