/* Any bytes as a request to the socket and to the cgminer API, and as a worker's message. */
#include "daemon/report/monitoring/cgminer.h"
#include "daemon/service/control/request.h"
#include "test/fuzz/fuzz.h"

#include <jansson.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct snapshot snapshot = {.state = "mining", .strategy = "split"};
    struct error error;
    struct request request;
    request_parse(&request, (const char *)data, size, &error);
    struct message message;
    message_decode(&message, data, size, &error);

    char *reply;
    size_t length;
    FILE *out = open_memstream(&reply, &length);
    cgminer_answer(out, (const char *)data, size, &snapshot);
    fclose(out);
    json_t *parsed = json_loadb(reply, length, JSON_REJECT_DUPLICATES, NULL);
    if (size && data[0] == '{' && !parsed)
        abort();
    json_decref(parsed);
    free(reply);
    return 0;
}
