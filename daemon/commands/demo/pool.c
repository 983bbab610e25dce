#include "daemon/commands/demo/pool.h"

#include "common/bytes.h"
#include "common/clock.h"
#include "common/text/hex.h"
#include "daemon/sources/stratum1/fields.h"

#include <errno.h>
#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

enum {
    JOB_SECONDS = 5,    /* so that even a short demo sees the job change */
    HEIGHT_OFFSET = 43, /* these three are of the coinbase below */
    EXTRANONCE_OFFSET = 46,
    EXTRANONCE_SIZE = 8,
    /* The miner suggests a difficulty for a share in 4 to 8 s. Divided by this, it gives about 20 a
     * second, which is enough to check the rate in a few seconds. */
    SUGGESTION_DIVISOR = 128,
};

static void write_bytes(void *context, const void *bytes, size_t size)
{
    const struct demo_pool *pool = context;
    send(pool->client, bytes, size, MSG_NOSIGNAL);
}

static void ignore_notice(void *context, enum log_level level, const char *text)
{
    (void)context, (void)level, (void)text;
}

static void ignore_breach(void *context, const char *reason, const char *message)
{
    (void)context, (void)reason, (void)message;
}

bool demo_pool_open(struct demo_pool *pool, struct error *error)
{
    /* Its input holds the height and the extranonce. It pays 3.125 coins to a script that nobody
     * can spend. */
    static const char coinbase[] =
        "01000000010000000000000000000000000000000000000000000000000000000000000000ffffffff"
        "0c030000000000000000000000ffffffff01205fa01200000000016a00000000";
    static const struct pool_config no_config;
    *pool = (struct demo_pool){
        .client = -1,
        .line_setup = {&no_config, .listener = {.notice = ignore_notice, .breach = ignore_breach},
                       .context = pool, .write = write_bytes},
        .messages.setup = &pool->line_setup,
        .height = 100000,
        .job = {.version = 0x20000000,
                .bits = 0x1703255b,
                .coinbase = pool->coinbase,
                .extranonce_offset = EXTRANONCE_OFFSET,
                .extranonce_size = EXTRANONCE_SIZE},
    };
    hex_decode(pool->coinbase, sizeof pool->coinbase, &pool->job.coinbase_size, coinbase);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    pool->server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (pool->server < 0 || bind(pool->server, (struct sockaddr *)&address, size) != 0 ||
        listen(pool->server, 1) != 0 ||
        getsockname(pool->server, (struct sockaddr *)&address, &size) != 0)
        return error_set(error, "cannot listen on loopback: %s", strerror(errno));
    pool->port = ntohs(address.sin_port);
    return true;
}

static void send_job(struct demo_pool *pool)
{
    struct job *job = &pool->job;
    uint8_t previous[HASH_SIZE];
    randombytes_buf(previous, sizeof previous);
    memcpy(job->previous_hash, previous, HASH_SIZE);
    bytes_reverse_words(previous, HASH_SIZE);
    bytes_store_le(pool->coinbase + HEIGHT_OFFSET, 3, ++pool->height);
    job->time = (uint32_t)clock_unix();
    pool->job_sent = clock_now();

    char hash[HEX_SIZE(HASH_SIZE)], head[HEX_SIZE(sizeof pool->coinbase)], tail[sizeof head];
    size_t rest = EXTRANONCE_OFFSET + EXTRANONCE_SIZE;
    messages_request(&pool->messages, 0, "mining.notify",
                     json_pack("[osss[]ooob]", json_sprintf("%u", pool->height),
                               hex_encode(hash, previous, HASH_SIZE),
                               hex_encode(head, pool->coinbase, EXTRANONCE_OFFSET),
                               hex_encode(tail, pool->coinbase + rest, job->coinbase_size - rest),
                               json_sprintf("%08x", job->version), json_sprintf("%08x", job->bits),
                               json_sprintf("%08x", job->time), true));
}

static json_t *judge(struct demo_pool *pool, const json_t *params)
{
    if (v1_read_number(json_array_get(params, 1)) != pool->height)
        return json_string("stale");
    const char *extranonce_hex = json_string_value(json_array_get(params, 2));
    uint8_t extranonce[EXTRANONCE_SIZE], header[HEADER_SIZE], hash[HASH_SIZE];
    uint32_t time, nonce, bits;
    if (!extranonce_hex || !hex_decode_exact(extranonce, sizeof extranonce, extranonce_hex) ||
        !v1_read_mask(&time, json_array_get(params, 3)) ||
        !v1_read_mask(&nonce, json_array_get(params, 4)) ||
        !v1_read_mask(&bits, json_array_get(params, 5)) || bits & ~HEADER_ROLLING_MASK)
        return json_string("malformed");
    job_header(header, &pool->job, extranonce);
    bytes_store_le32(header + HEADER_VERSION, pool->job.version | bits);
    bytes_store_le32(header + HEADER_TIME, time);
    bytes_store_le32(header + HEADER_NONCE, nonce);
    hash_sha256d(hash, header, sizeof header);
    if (target_difficulty(hash) < pool->difficulty)
        return json_string("low difficulty");
    pool->accepted++;
    pool->accepted_hashes += pool->difficulty * TARGET_HASHES_PER_DIFFICULTY;
    return json_true();
}

static void answer(struct demo_pool *pool, const json_t *request)
{
    const char *method = json_string_value(json_object_get(request, "method"));
    const json_t *params = json_object_get(request, "params");
    if (!method)
        return;
    if (strcmp(method, "mining.configure") == 0) {
        messages_answer(&pool->messages, request,
                        json_pack("{sb so}", "version-rolling", true, "version-rolling.mask",
                                  json_sprintf("%08x", HEADER_ROLLING_MASK)));
    } else if (strcmp(method, "mining.subscribe") == 0) {
        messages_answer(&pool->messages, request, json_pack("[[]si]", "", EXTRANONCE_SIZE));
    } else if (strcmp(method, "mining.submit") == 0) {
        messages_answer(&pool->messages, request, judge(pool, params));
    } else if (strcmp(method, "mining.suggest_difficulty") == 0) {
        pool->difficulty =
            fmax(v1_read_number(json_array_get(params, 0)) / SUGGESTION_DIVISOR, 1e-9);
        messages_request(&pool->messages, 0, "mining.set_difficulty",
                         json_pack("[f]", pool->difficulty));
        send_job(pool);
    } else {
        messages_answer(&pool->messages, request, json_true());
    }
}

static void read_requests(struct demo_pool *pool)
{
    uint8_t bytes[4096];
    ssize_t size = recv(pool->client, bytes, sizeof bytes, 0);
    bool is_open = size > 0;
    for (struct span input = {bytes, (size_t)size}; is_open && input.size;) {
        json_t *request;
        struct failure unused;
        is_open = messages_read(&pool->messages, &input, &request, &unused);
        answer(pool, request);
        json_decref(request);
    }
    if (!is_open) {
        close(pool->client);
        pool->client = -1;
        pool->job_sent = 0;
        pool->messages.size = 0;
    }
}

void demo_pool_serve(struct demo_pool *pool, double seconds)
{
    for (double end = clock_now() + seconds, now; (now = clock_now()) < end;) {
        if (pool->job_sent > 0 && now - pool->job_sent >= JOB_SECONDS)
            send_job(pool);
        struct pollfd source = {pool->client >= 0 ? pool->client : pool->server, POLLIN, 0};
        if (poll(&source, 1, (int)ceil((end - now) * 1000)) <= 0)
            return;
        if (pool->client >= 0) {
            read_requests(pool);
        } else {
            pool->client = accept4(pool->server, NULL, NULL, SOCK_CLOEXEC);
            setsockopt(pool->client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        }
    }
}

void demo_pool_close(struct demo_pool *pool)
{
    if (pool->client >= 0)
        close(pool->client);
    if (pool->server >= 0)
        close(pool->server);
    messages_free(&pool->messages);
}
