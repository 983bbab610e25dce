/* Plain streams against a listening socket in this process. TLS and proxies have scenarios. */
#include "daemon/base/net/stream.h"

#include "common/clock.h"
#include "common/memory.h"
#include "test/harness/unit.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct bench {
    uv_loop_t loop;
    struct network *network;
    struct pool_config pool;
    struct stream *stream;
    int server, peer;
    uint16_t port;
    unsigned connections, failures;
    size_t received;
    bool closes_on_receipt;
    struct error reason;
};

#define RUN_UNTIL(bench, condition)                                                                \
    for (double deadline = clock_now() + 30; !(condition); usleep(200)) {                          \
        assert_true(clock_now() < deadline);                                                       \
        uv_run(&(bench)->loop, UV_RUN_NOWAIT);                                                     \
    }

static void on_connected(void *context)
{
    ((struct bench *)context)->connections++;
}

static void on_received(void *context, const uint8_t *bytes, size_t size)
{
    (void)bytes;
    struct bench *bench = context;
    bench->received += size;
    if (bench->closes_on_receipt) {
        stream_close(bench->stream);
        bench->stream = NULL;
    }
}

static void on_failed(void *context, const struct route_failure *failure)
{
    struct bench *bench = context;
    bench->failures++;
    error_format(&bench->reason, "%s; %s", failure->reason.message, failure->advice.message);
}

static int set_up(void **state)
{
    struct bench *bench = *state = memory_new(sizeof *bench);
    uv_loop_init(&bench->loop);
    bench->network = network_open(&bench->loop);
    bench->peer = -1;
    bench->server = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    assert_int_equal(bind(bench->server, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(bench->server, (struct sockaddr *)&address, &size), 0);
    bench->port = ntohs(address.sin_port);
    return 0;
}

static int tear_down(void **state)
{
    struct bench *bench = *state;
    if (bench->stream)
        stream_close(bench->stream);
    network_close(bench->network);
    uv_run(&bench->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&bench->loop), 0);
    close(bench->server);
    close(bench->peer);
    free(bench);
    return 0;
}

static void open_to(struct bench *bench, const char *host)
{
    struct stream_listener listener = {bench, on_connected, on_received, on_failed};
    bench->stream = stream_open(bench->network, &bench->pool, host, bench->port, &listener);
    assert_int_equal(bench->connections + bench->failures, 0);
}

static struct bench *connect_to(void **state, const char *host)
{
    struct bench *bench = *state;
    assert_int_equal(listen(bench->server, 1), 0);
    open_to(bench, host);
    RUN_UNTIL(bench, bench->connections);
    bench->peer = accept4(bench->server, NULL, NULL, SOCK_NONBLOCK);
    return bench;
}

static void test_bytes_arrive_whole_and_in_order_at_a_slow_reader(void **state)
{
    struct bench *bench = connect_to(state, "localhost");
    static uint8_t sent[3 << 20], arrived[sizeof sent];
    uint64_t seed = 1;
    unit_random_bytes(&seed, sent, sizeof sent);
    for (size_t at = 0; at < sizeof sent; at += 1024)
        stream_write(bench->stream, sent + at, 1024);
    for (size_t size = 0; size < sizeof sent && !bench->failures;) {
        uv_run(&bench->loop, UV_RUN_NOWAIT);
        ssize_t count = read(bench->peer, arrived + size, sizeof sent - size);
        size += count > 0 ? (size_t)count : 0;
    }
    assert_memory_equal(sent, arrived, sizeof sent);
}

static void test_last_words_come_before_the_one_failure(void **state)
{
    struct bench *bench = connect_to(state, "127.0.0.1");
    assert_int_equal(write(bench->peer, "bye", 3), 3);
    shutdown(bench->peer, SHUT_RDWR);
    RUN_UNTIL(bench, bench->failures);
    stream_write(bench->stream, "late", 4);
    uv_run(&bench->loop, UV_RUN_DEFAULT);
    assert_int_equal(bench->received, 3);
    assert_int_equal(bench->failures, 1);
    assert_contains(bench->reason.message, "closed the connection");
}

static void test_write_to_a_reset_connection_fails_later(void **state)
{
    struct bench *bench = connect_to(state, "127.0.0.1");
    setsockopt(bench->peer, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(bench->peer);
    bench->peer = -1;
    stream_write(bench->stream, "one", 3);
    stream_write(bench->stream, "two", 3);
    assert_int_equal(bench->failures, 0);
    RUN_UNTIL(bench, bench->failures);
}

static void test_peer_that_never_reads_is_dropped(void **state)
{
    struct bench *bench = connect_to(state, "127.0.0.1");
    static const uint8_t bytes[1 << 20];
    for (int i = 0; i < 64; i++)
        stream_write(bench->stream, bytes, sizeof bytes);
    assert_int_equal(bench->failures, 0);
    RUN_UNTIL(bench, bench->failures);
    assert_contains(bench->reason.message, "stopped reading");
}

static void test_flood_leaves_the_loop_its_turn(void **state)
{
    struct bench *bench = connect_to(state, "127.0.0.1");
    static const uint8_t bytes[1 << 16];
    size_t sent = 0;
    for (ssize_t count; (count = write(bench->peer, bytes, sizeof bytes)) > 0;)
        sent += (size_t)count;
    while (bench->received < sent && !bench->failures) {
        size_t before = bench->received;
        uv_run(&bench->loop, UV_RUN_NOWAIT);
        assert_in_range(bench->received - before, 0, 32 * 1024);
    }
    assert_int_equal(bench->failures, 0);
}

static void test_listener_may_close_the_stream(void **state)
{
    struct bench *bench = connect_to(state, "127.0.0.1");
    bench->closes_on_receipt = true;
    assert_int_equal(write(bench->peer, "x", 1), 1);
    shutdown(bench->peer, SHUT_RDWR);
    uv_run(&bench->loop, UV_RUN_DEFAULT);
    assert_int_equal(bench->received, 1);
    assert_int_equal(bench->failures, 0);
}

static void test_socket_has_no_delay_and_keeps_alive(void **state)
{
    struct bench *bench = connect_to(state, "127.0.0.1");
    unsigned found = 0;
    for (int socket = 0; socket < 64; socket++) {
        struct sockaddr_in address = {0};
        socklen_t size = sizeof address;
        if (getpeername(socket, (struct sockaddr *)&address, &size) != 0 ||
            address.sin_family != AF_INET || ntohs(address.sin_port) != bench->port)
            continue;
        int no_delay = 0, keeps_alive = 0;
        size = sizeof no_delay;
        getsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &no_delay, &size);
        getsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &keeps_alive, &size);
        found += no_delay && keeps_alive;
    }
    assert_int_equal(found, 1);
}

static void test_refused_connection_names_the_peer(void **state)
{
    struct bench *bench = *state;
    open_to(bench, "127.0.0.1");
    RUN_UNTIL(bench, bench->failures);
    assert_contains(bench->reason.message, "cannot connect to 127.0.0.1:");
    assert_contains(bench->reason.message, "Connection refused");
}

static void test_host_cannot_smuggle_other_parts_of_a_url(void **state)
{
    struct bench *bench = *state;
    open_to(bench, "user@127.0.0.1");
    RUN_UNTIL(bench, bench->failures);
    assert_contains(bench->reason.message, "is not a host name");
}

static void test_closing_while_connecting_calls_nothing(void **state)
{
    struct bench *bench = *state;
    bench->pool.url.tls = true; /* the handshake is never answered */
    assert_int_equal(listen(bench->server, 1), 0);
    open_to(bench, "127.0.0.1");
    for (int turn = 0; turn < 5; turn++)
        uv_run(&bench->loop, UV_RUN_NOWAIT);
    stream_close(bench->stream);
    bench->stream = NULL;
    uv_run(&bench->loop, UV_RUN_DEFAULT);
    assert_int_equal(bench->connections + bench->failures, 0);
}

/* Stands in for the system's resolver, so that no name leaves the machine. */
static uv_sem_t lookup_started, lookup_may_end;

int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    (void)service, (void)req, (void)pai;
    if (strcmp(name, "slow.invalid") == 0) {
        uv_sem_post(&lookup_started);
        uv_sem_wait(&lookup_may_end);
    }
    return EAI_NONAME;
}

static void test_unknown_name_is_explained(void **state)
{
    struct bench *bench = *state;
    open_to(bench, "unknown.invalid");
    RUN_UNTIL(bench, bench->failures);
    assert_contains(bench->reason.message, "cannot find the address of unknown.invalid");
}

static void test_closing_does_not_wait_for_a_lookup(void **state)
{
    struct bench *bench = *state;
    open_to(bench, "slow.invalid");
    RUN_UNTIL(bench, uv_sem_trywait(&lookup_started) == 0);
    alarm(30);
    stream_close(bench->stream);
    bench->stream = NULL;
    uv_run(&bench->loop, UV_RUN_DEFAULT);
    alarm(0);
    uv_sem_post(&lookup_may_end);
    assert_int_equal(bench->failures, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    uv_sem_init(&lookup_started, 0);
    uv_sem_init(&lookup_may_end, 0);
    const struct CMUnitTest tests[] = {
        TEST(test_closing_does_not_wait_for_a_lookup),
        TEST(test_unknown_name_is_explained),
        TEST(test_bytes_arrive_whole_and_in_order_at_a_slow_reader),
        TEST(test_last_words_come_before_the_one_failure),
        TEST(test_write_to_a_reset_connection_fails_later),
        TEST(test_peer_that_never_reads_is_dropped),
        TEST(test_flood_leaves_the_loop_its_turn),
        TEST(test_listener_may_close_the_stream),
        TEST(test_socket_has_no_delay_and_keeps_alive),
        TEST(test_refused_connection_names_the_peer),
        TEST(test_host_cannot_smuggle_other_parts_of_a_url),
        TEST(test_closing_while_connecting_calls_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
