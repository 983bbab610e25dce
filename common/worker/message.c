#include "common/worker/message.h"

#include "common/text/text.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const size_t body_sizes[MESSAGE_TYPES] = {
    [MESSAGE_WORK] = sizeof(struct work),
    [MESSAGE_REPLACE] = sizeof(struct work),
    [MESSAGE_CANCEL] = 0,
    [MESSAGE_DEVICE] = sizeof(struct gpu_info),
    [MESSAGE_NOTE] = ERROR_SIZE,
    [MESSAGE_WARNING] = ERROR_SIZE,
    [MESSAGE_TIMING] = sizeof(struct speed),
    [MESSAGE_READY] = sizeof(struct speed),
    [MESSAGE_VARIANT] = sizeof(struct speed),
    [MESSAGE_LEFT_OUT] = sizeof(struct left_out),
    [MESSAGE_REPORT] = sizeof(struct report),
    [MESSAGE_SENSORS] = sizeof(struct sensors),
    [MESSAGE_FAILED] = ERROR_SIZE,
};

static size_t packet_size(uint32_t type)
{
    return offsetof(struct message, work) + body_sizes[type];
}

bool message_send(int descriptor, const struct message *message)
{
    size_t size = packet_size(message->type);
    return TEMP_FAILURE_RETRY(send(descriptor, message, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

bool message_send_text(int descriptor, enum message_type type, const char *format, ...)
{
    struct message message;
    memset(&message, 0, sizeof message);
    message.type = type;
    FORMAT_ARGUMENTS(message.text, format);
    return message_send(descriptor, &message);
}

static void make_printable(char *field, size_t capacity)
{
    char raw[ERROR_SIZE];
    memcpy(raw, field, capacity);
    text_sanitize(field, capacity, raw, strnlen(raw, capacity));
}

static bool check_body(struct message *message)
{
    switch (message->type) {
    case MESSAGE_WORK:
    case MESSAGE_REPLACE:
        return work_is_valid(&message->work);
    case MESSAGE_DEVICE:
        make_printable(message->device.name, sizeof message->device.name);
        make_printable(message->device.uuid, sizeof message->device.uuid);
        make_printable(message->device.pci_address, sizeof message->device.pci_address);
        make_printable(message->device.driver, sizeof message->device.driver);
        make_printable(message->device.problem, sizeof message->device.problem);
        return true;
    case MESSAGE_NOTE:
    case MESSAGE_WARNING:
    case MESSAGE_FAILED:
        make_printable(message->text, sizeof message->text);
        return true;
    case MESSAGE_TIMING:
    case MESSAGE_READY:
    case MESSAGE_VARIANT:
        make_printable(message->speed.variant, sizeof message->speed.variant);
        return message->type == MESSAGE_VARIANT ||
               (isfinite(message->speed.hashrate) && message->speed.hashrate > 0);
    case MESSAGE_LEFT_OUT:
        make_printable(message->left_out.reason.message, sizeof message->left_out.reason.message);
        return true;
    case MESSAGE_REPORT:
        return message->report.hit_count <= MESSAGE_MAX_HITS;
    default:
        return true;
    }
}

bool message_decode(struct message *out, const void *packet, size_t size, struct error *error)
{
    if (size < sizeof out->type || size > sizeof *out)
        return error_set(error, "a message has the impossible length %zu", size);
    memcpy(out, packet, size);
    if (out->type >= MESSAGE_TYPES || size != packet_size(out->type) || !check_body(out))
        return error_set(error, "a message of type %u and length %zu is invalid", out->type, size);
    return true;
}

enum message_result message_receive(int descriptor, struct message *out, double timeout,
                                    struct error *error)
{
    struct pollfd readable = {.fd = descriptor, .events = POLLIN};
    if (timeout > 0)
        poll(&readable, 1, timeout < 1e6 ? (int)ceil(timeout * 1000) : -1);

    uint8_t packet[sizeof *out + 1]; /* one more, to notice a longer packet */
    ssize_t size = recv(descriptor, packet, sizeof packet, MSG_DONTWAIT);
    /* A peer that exits with unread input causes one ECONNRESET, ahead of its last words. */
    if (size < 0 && errno == ECONNRESET)
        size = recv(descriptor, packet, sizeof packet, MSG_DONTWAIT);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return MESSAGE_NONE;
    if (size <= 0) {
        error_format(error, "the other process has ended");
        return MESSAGE_CLOSED;
    }
    return message_decode(out, packet, (size_t)size, error) ? MESSAGE_RECEIVED : MESSAGE_CLOSED;
}

bool message_is_request(const struct message *message, struct error *error)
{
    return message->type == MESSAGE_WORK || message->type == MESSAGE_REPLACE ||
           message->type == MESSAGE_CANCEL ||
           error_set(error, "was sent a message of type %u, which is no request", message->type);
}
