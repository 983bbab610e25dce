#include "daemon/sources/stratum1/messages.h"

#include "common/memory.h"
#include "common/text/text.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

static char *to_text(const json_t *message, size_t *size)
{
    *size = json_dumpb(message, NULL, 0, JSON_COMPACT);
    char *text = memory_new(*size + 1);
    json_dumpb(message, text, *size, JSON_COMPACT);
    return text;
}

/* Releases `message`. Of its params, the one at `secret` is masked in the trace. */
static void send_message(struct rpc *rpc, json_t *message, size_t secret)
{
    const struct source_listener *listener = &rpc->setup->listener;
    size_t size;
    char *text = to_text(message, &size);
    text[size] = '\n';
    rpc->setup->write(rpc->setup->context, text, size + 1);
    sodium_memzero(text, size);
    free(text);
    if (listener->trace) {
        json_array_set_new(json_object_get(message, "params"), secret, json_string("***"));
        text = to_text(message, &size);
        listener->trace(listener->context, true, text);
        free(text);
    }
    json_decref(message);
}

void rpc_request(struct rpc *rpc, uint64_t id, const char *method, json_t *params)
{
    send_message(rpc,
                 json_pack("{sI ss so}", "id", (json_int_t)id, "method", method, "params", params),
                 strcmp(method, "mining.authorize") == 0 ? 1 : SIZE_MAX);
}

void rpc_answer(struct rpc *rpc, const json_t *request, json_t *result)
{
    /* Without an id it is a notification, and some pools hang up on a reply that they did not ask
     * for. */
    json_t *id = json_object_get(request, "id");
    if (id && !json_is_null(id))
        send_message(rpc, json_pack("{sO so sn}", "id", id, "result", result, "error"), SIZE_MAX);
    else
        json_decref(result);
}

static void report_malformed(const struct rpc *rpc, const json_error_t *problem)
{
    const struct source_listener *listener = &rpc->setup->listener;
    char start[80];
    struct error reason;
    text_mask(rpc->line, rpc->setup->config->password);
    error_format(&reason, "ignoring a line that is not a JSON object (at byte %d): %s",
                 problem ? problem->position : 0,
                 text_sanitize(start, sizeof start, rpc->line, rpc->size));
    /* These two are JSON all the same, though jansson does not read them. */
    if (problem && (json_error_code(problem) == json_error_null_character ||
                    json_error_code(problem) == json_error_numeric_overflow))
        source_notice(listener, LOG_LEVEL_WARNING, "%s", reason.message);
    else
        listener->breach(listener->context, reason.message, rpc->line);
}

static bool parse_line(struct rpc *rpc, json_t **message, struct error *error)
{
    const struct source_listener *listener = &rpc->setup->listener;
    if (strspn(rpc->line, " \t\r") == rpc->size)
        return true;
    if (listener->trace)
        listener->trace(listener->context, false, rpc->line);
    /* Some servers answer what is no HTTP request with a page alone. */
    if (!rpc->has_had_message && (strncmp(rpc->line, "HTTP/", 5) == 0 || rpc->line[0] == '<'))
        return error_set(error, "it speaks HTTP, not Stratum; if it is a node, add http:// in "
                                "front of its address");
    json_error_t problem;
    json_t *value = json_loadb(rpc->line, rpc->size, 0, &problem);
    if (json_is_object(value)) {
        rpc->has_had_message = true;
        *message = value;
    } else {
        report_malformed(rpc, value ? NULL : &problem);
        json_decref(value);
    }
    return true;
}

bool rpc_read(struct rpc *rpc, struct span *input, json_t **message, struct error *error)
{
    const uint8_t *end = memchr(input->bytes, '\n', input->size);
    size_t size = end ? (size_t)(end - input->bytes) : input->size;
    *message = NULL;
    if (size > RPC_MAX_LINE - rpc->size)
        return error_set(error, "it sent a line over the limit of %d KiB", RPC_MAX_LINE / 1024);
    if (rpc->size + size >= rpc->capacity) {
        rpc->capacity = 2 * (rpc->size + size) + 1;
        rpc->line = memory_resize(rpc->line, rpc->capacity);
    }
    memcpy(rpc->line + rpc->size, input->bytes, size);
    rpc->size += size;
    rpc->line[rpc->size] = '\0';
    input->bytes += size + (end != NULL);
    input->size -= size + (end != NULL);
    if (!end)
        return true;
    bool is_stratum = parse_line(rpc, message, error);
    rpc->size = 0;
    return is_stratum;
}

void rpc_free(struct rpc *rpc)
{
    free(rpc->line);
}
