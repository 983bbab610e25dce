#include "daemon/sources/stratum1/fields.h"

#include "common/bytes.h"
#include "common/memory.h"
#include "common/text/hex.h"
#include "common/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* These are from the protocol's first description. Its 25, "not subscribed", means other things
     * at other pools. */
    CODE_JOB_NOT_FOUND = 21,
    CODE_UNAUTHORIZED = 24,
};

static const char *text_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "?";
}

static bool fits(double size, int limit, const char *what, struct v1_problem *problem)
{
    problem->is_over_limit = size > limit;
    return !problem->is_over_limit ||
           error_set(&problem->error, "%s is %g, over the limit of %d", what, size, limit);
}

double v1_read_number(const json_t *value)
{
    if (json_is_number(value))
        return json_number_value(value);
    const char *text = text_of(value);
    char *end;
    double number = strtod(text, &end);
    return end == text || *end ? NAN : number;
}

bool v1_read_mask(uint32_t *out, const json_t *value)
{
    char digits[] = "00000000";
    size_t length = json_string_length(value);
    if (length < 1 || length > 8)
        return false;
    memcpy(digits + 8 - length, json_string_value(value), length);
    return hex_decode_u32(out, digits);
}

bool v1_read_extranonce(struct v1_extranonce *out, const json_t *first, const json_t *second_size,
                        struct v1_problem *problem)
{
    struct v1_extranonce read = {0};
    double size = v1_read_number(second_size);
    if (!fits((double)json_string_length(first) / 2, V1_MAX_EXTRANONCE1, "extranonce1's size",
              problem) ||
        !fits(size, JOB_MAX_EXTRANONCE, "extranonce2's size", problem))
        return false;
    if (!hex_decode(read.first, sizeof read.first, &read.first_size, text_of(first)))
        return error_set(&problem->error, "extranonce1 is not hexadecimal");
    if (size < 0 || size != floor(size))
        return error_set(&problem->error, "extranonce2's size is not a whole number");
    read.second_size = (size_t)size;
    *out = read;
    return true;
}

enum v1_server v1_read_server(const json_t *subscriptions)
{
    if (json_array_size(subscriptions) == 1)
        return V1_SERVER_LIKE_CKPOOL;
    /* Others give both subscriptions one id, which may happen to have only decimal digits. */
    const json_t *first = json_array_get(subscriptions, 0), *id = json_array_get(first, 1);
    bool is_like_yiimp = strcmp(text_of(json_array_get(first, 0)), "mining.set_difficulty") == 0 &&
                         v1_read_number(id) > 0 &&
                         !json_equal(id, json_array_get(json_array_get(subscriptions, 1), 1));
    return is_like_yiimp ? V1_SERVER_LIKE_YIIMP : V1_SERVER_OTHER;
}

static bool read_branches(struct job *job, const json_t *list, struct v1_problem *problem)
{
    job->branch_count = json_array_size(list);
    if (!json_is_array(list))
        return error_set(&problem->error, "the merkle branches are not a list");
    if (!fits((double)job->branch_count, JOB_MAX_BRANCHES, "the number of branches", problem))
        return false;
    for (size_t i = 0; i < job->branch_count; i++)
        if (!hex_decode_exact(job->branches[i], HASH_SIZE, text_of(json_array_get(list, i))))
            return error_set(&problem->error, "merkle branch %zu is not 64 hexadecimal digits",
                             i + 1);
    return true;
}

static bool read_header(struct job *job, const json_t *params, struct v1_problem *problem)
{
    if (!hex_decode_exact(job->previous_hash, HASH_SIZE, text_of(json_array_get(params, 1))))
        return error_set(&problem->error, "the previous hash is not 64 hexadecimal digits");
    bytes_reverse_words(job->previous_hash, HASH_SIZE);
    if (!hex_decode_u32(&job->version, text_of(json_array_get(params, 5))) ||
        !hex_decode_u32(&job->bits, text_of(json_array_get(params, 6))) ||
        !hex_decode_u32(&job->time, text_of(json_array_get(params, 7))))
        return error_set(&problem->error, "version, nbits or ntime is not 8 hexadecimal digits");
    return true;
}

static bool read_fields(struct v1_notify *notify, const json_t *params, struct v1_problem *problem)
{
    const json_t *id = json_array_get(params, 0);
    if (!json_is_string(id))
        return error_set(&problem->error, "the job's id is not a string");
    if (!fits((double)json_string_length(id), V1_MAX_JOB_ID, "the job id's length", problem))
        return false;
    memcpy(notify->id, json_string_value(id), json_string_length(id));
    if (!hex_decode_exact(notify->parts, notify->head_size, text_of(json_array_get(params, 2))) ||
        !hex_decode_exact(notify->parts + notify->head_size, notify->tail_size,
                          text_of(json_array_get(params, 3))) ||
        notify->head_size + notify->tail_size == 0)
        return error_set(&problem->error, "the coinbase is empty or not hexadecimal");
    /* Some pools add params of their own, before the flag or after it. */
    for (size_t i = json_array_size(params); i-- > 8;)
        if (json_is_boolean(json_array_get(params, i)))
            notify->is_clean = json_is_true(json_array_get(params, i));
    return read_header(&notify->job, params, problem) &&
           read_branches(&notify->job, json_array_get(params, 4), problem);
}

struct v1_notify *v1_read_notify(const json_t *params, struct v1_problem *problem)
{
    size_t head = json_string_length(json_array_get(params, 2)) / 2;
    size_t tail = json_string_length(json_array_get(params, 3)) / 2;
    if (!fits((double)(head + tail), V1_MAX_COINBASE, "the coinbase's size", problem))
        return NULL;
    struct v1_notify *notify = memory_new(sizeof *notify + head + tail);
    notify->head_size = head;
    notify->tail_size = tail;
    if (read_fields(notify, params, problem))
        return notify;
    free(notify);
    return NULL;
}

struct job *v1_make_job(const struct v1_notify *notify, const struct v1_extranonce *extranonce)
{
    struct span prefix = {extranonce->first, extranonce->first_size};
    return job_with_coinbase(&notify->job, (struct span){notify->parts, notify->head_size}, prefix,
                             extranonce->second_size,
                             (struct span){notify->parts + notify->head_size, notify->tail_size});
}

/* An error is [code, text, ...], {"code", "message"} or a text; ckpool has a key of its own. */
static const char *reason_of(const json_t *message, double *code)
{
    const json_t *error = json_object_get(message, "error");
    bool is_list = json_is_array(error);
    *code = v1_read_number(is_list ? json_array_get(error, 0) : json_object_get(error, "code"));
    const json_t *places[] = {
        is_list ? json_array_get(error, 1) : json_object_get(error, "message"),
        error,
        json_object_get(message, "reject-reason"),
        json_object_get(message, "result"),
    };
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (json_string_length(places[i]))
            return json_string_value(places[i]);
    return NULL;
}

/* ckpool has only words, such as "Stale" and "Invalid JobID". DATUM has 20 and "unknown-work" for
 * an unknown job, and uses 21 for a bad time as well. yiimp uses 24 for a bad extranonce. yiimp and
 * btcpool answer a stale share as if they had accepted it, which we cannot see. Miningcore refuses
 * the second of two shares that differ only in their version, which we cannot help. */
static enum v1_answer classify(double code, const char *text)
{
    if (strcasestr(text, "stale") || strcasestr(text, "invalid job") ||
        strcasestr(text, "unknown-work") ||
        (code == CODE_JOB_NOT_FOUND && !strcasestr(text, "time")))
        return V1_STALE;
    if ((code == CODE_UNAUTHORIZED && !strcasestr(text, "extranonce")) ||
        strcasestr(text, "unauthori") || strcasestr(text, "not subscribed"))
        return V1_NOT_LOGGED_IN;
    return V1_REFUSED;
}

struct v1_reply v1_read_reply(const json_t *message, const char *password)
{
    struct v1_reply reply = {.answer = V1_ACCEPTED};
    const json_t *error = json_object_get(message, "error");
    if (json_is_true(json_object_get(message, "result")) &&
        (!error || json_is_null(error) || json_is_false(error)))
        return reply;

    double code;
    const char *reason = reason_of(message, &code);
    if (reason)
        error_format(&reply.reason, "%s", reason);
    else if (isfinite(code))
        error_format(&reply.reason, "error %g", code);
    else
        error_format(&reply.reason, "no reason given");
    reply.answer = classify(code, reply.reason.message);
    if (reason)
        text_mask(reply.reason.message, password);
    return reply;
}
