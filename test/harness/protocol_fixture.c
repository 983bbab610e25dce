#include "test/harness/protocol_fixture.h"

#include <stdlib.h>

static void on_logged_in(void *context)
{
    (void)context;
}

static void on_job(void *context, const struct job *job, bool fresh)
{
    (void)fresh;
    struct protocol_fixture *fixture = context;
    free(fixture->job);
    fixture->job = job ? job_copy(job) : NULL;
}

static void on_verdict(void *context, const struct share *share, enum verdict verdict,
                       const char *reason, const char *reply, double latency)
{
    (void)share, (void)reason, (void)reply, (void)latency;
    ((struct protocol_fixture *)context)->verdicts[verdict]++;
}

static void on_notice(void *context, enum log_level level, const char *text)
{
    (void)context, (void)level, (void)text;
}

static void on_trace(void *context, bool sent, const char *text)
{
    (void)context, (void)sent, (void)text;
}

static void on_batching(void *context, bool may_batch)
{
    (void)context, (void)may_batch;
}

static void end(struct protocol_fixture *fixture)
{
    if (fixture->is_over)
        abort();
    fixture->is_over = true;
}

static void on_ended(void *context, const struct failure *failure, const char *message)
{
    (void)message;
    ((struct protocol_fixture *)context)->cause = failure->cause;
    end(context);
}

static void on_breach(void *context, const char *reason, const char *message)
{
    (void)reason, (void)message;
    ((struct protocol_fixture *)context)->breaches++;
}

static void on_write(void *context, const void *bytes, size_t size)
{
    struct protocol_fixture *fixture = context;
    snprintf(fixture->sent, sizeof fixture->sent, "%.*s", (int)size, (const char *)bytes);
}

static void on_reconnect(void *context)
{
    end(context);
}

static bool on_redirect(void *context, const char *host, uint16_t port, double wait)
{
    (void)port, (void)wait;
    if (!*host)
        end(context);
    return !*host;
}

void protocol_fixture_init(struct protocol_fixture *fixture)
{
    *fixture = (struct protocol_fixture){
        .config = {.user = "worker"},
        .setup = {.config = &fixture->config,
                  .host = "pool.example",
                  .job_timeout = 180,
                  .learnt = &fixture->learnt,
                  .listener = {.context = fixture,
                               .logged_in = on_logged_in,
                               .job = on_job,
                               .verdict = on_verdict,
                               .batching = on_batching,
                               .notice = on_notice,
                               .trace = on_trace,
                               .ended = on_ended,
                               .breach = on_breach},
                  .context = fixture,
                  .write = on_write,
                  .reconnect = on_reconnect,
                  .redirect = on_redirect},
    };
}

struct share protocol_fixture_share(const struct protocol_fixture *fixture)
{
    struct share share = {.token = fixture->job->token,
                          .extranonce_size = fixture->job->extranonce_size};
    job_header(share.header, fixture->job, share.extranonce);
    return share;
}
