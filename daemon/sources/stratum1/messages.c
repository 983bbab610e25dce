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
static void send_message(struct messages *messages, json_t *message, size_t secret)
{
    const struct source_listener *listener = &messages->setup->listener;
    size_t size;
    char *text = to_text(message, &size);
    text[size] = '\n';
    messages->setup->write(messages->setup->context, text, size + 1);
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

void messages_request(struct messages *messages, uint64_t id, const char *method, json_t *params)
{
    send_message(messages,
                 json_pack("{sI ss so}", "id", (json_int_t)id, "method", method, "params", params),
                 strcmp(method, "mining.authorize") == 0 ? 1 : SIZE_MAX);
}

void messages_answer(struct messages *messages, const json_t *request, json_t *result)
{
    /* Without an id it is a notification, and some pools hang up on a reply that they did not ask
     * for. */
    json_t *id = json_object_get(request, "id");
    if (id && !json_is_null(id))
        send_message(messages, json_pack("{sO so sn}", "id", id, "result", result, "error"),
                     SIZE_MAX);
    else
        json_decref(result);
}

static void report_malformed(const struct messages *messages, const json_error_t *problem)
{
    const struct source_listener *listener = &messages->setup->listener;
    char start[80];
    struct error reason;
    text_mask(messages->line, messages->setup->config->password);
    error_format(&reason, "ignoring a line that is not a JSON object (at byte %d): %s",
                 problem ? problem->position : 0,
                 text_sanitize(start, sizeof start, messages->line, messages->size));
    /* These two are JSON all the same, though jansson does not read them. */
    if (problem && (json_error_code(problem) == json_error_null_character ||
                    json_error_code(problem) == json_error_numeric_overflow))
        source_notice(listener, LOG_LEVEL_WARNING, "%s", reason.message);
    else
        listener->breach(listener->context, reason.message, messages->line);
}

static bool parse_line(struct messages *messages, json_t **message, struct failure *failure)
{
    const struct source_listener *listener = &messages->setup->listener;
    if (strspn(messages->line, " \t\r") == messages->size)
        return true;
    if (listener->trace)
        listener->trace(listener->context, false, messages->line);
    /* Some servers answer what is no HTTP request with a page alone. */
    if (!messages->has_had_message &&
        (strncmp(messages->line, "HTTP/", 5) == 0 || messages->line[0] == '<')) {
        *failure = failure_make(FAILURE_WRONG_SERVICE,
                                "if it is a node, add http:// in front of its address",
                                "it speaks HTTP, not Stratum");
        return false;
    }
    json_error_t problem;
    json_t *value = json_loadb(messages->line, messages->size, 0, &problem);
    if (json_is_object(value)) {
        messages->has_had_message = true;
        *message = value;
    } else {
        report_malformed(messages, value ? NULL : &problem);
        json_decref(value);
    }
    return true;
}

bool messages_read(struct messages *messages, struct span *input, json_t **message,
                   struct failure *failure)
{
    const uint8_t *end = memchr(input->bytes, '\n', input->size);
    size_t size = end ? (size_t)(end - input->bytes) : input->size;
    *message = NULL;
    if (size > MESSAGES_MAX_LINE - messages->size) {
        *failure = failure_make(FAILURE_PROTOCOL, NULL, "it sent a line over the limit of %d KiB",
                                MESSAGES_MAX_LINE / 1024);
        return false;
    }
    if (messages->size + size >= messages->capacity) {
        messages->capacity = 2 * (messages->size + size) + 1;
        messages->line = memory_resize(messages->line, messages->capacity);
    }
    memcpy(messages->line + messages->size, input->bytes, size);
    messages->size += size;
    messages->line[messages->size] = '\0';
    input->bytes += size + (end != NULL);
    input->size -= size + (end != NULL);
    if (!end)
        return true;
    bool is_stratum = parse_line(messages, message, failure);
    messages->size = 0;
    return is_stratum;
}

void messages_free(struct messages *messages)
{
    free(messages->line);
}
