/* A pool's whole side of a connection. After each line we submit a share, and a second passes. */
#include "daemon/chain/payout.h"
#include "daemon/sources/protocol.h"
#include "test/fuzz/fuzz.h"
#include "test/harness/protocol_fixture.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct protocol_fixture fixture;
    protocol_fixture_init(&fixture);
    void *session = stratum1_protocol.open(&fixture.setup, 1e9, 0);
    struct share share = {0};
    unsigned shares = 0, second = 0;
    for (size_t piece; size && !fixture.is_over; data += piece, size -= piece) {
        const uint8_t *end = memchr(data, '\n', size);
        piece = end ? (size_t)(end - data) + 1 : size;
        stratum1_protocol.receive(session, data, piece, second++);
        if (fixture.job && !fixture.is_over) {
            struct payout payout = {0};
            payout_inspect(&payout, fixture.job, &fixture.config);
            if (shares++ % 2 == 0) /* the others are of an earlier job */
                share = protocol_fixture_share(&fixture);
            stratum1_protocol.submit(session, &share, second);
        }
        if (!fixture.is_over)
            stratum1_protocol.tick(session, 1e9, second);
    }
    stratum1_protocol.close(session);
    for (enum verdict verdict = 0; verdict < VERDICTS; verdict++)
        shares -= fixture.verdicts[verdict];
    if (shares)
        abort();
    free(fixture.job);
    return 0;
}
