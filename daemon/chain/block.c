#include "daemon/chain/block.h"

#include "common/memory.h"
#include "daemon/chain/coinbase.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Bytes of the count of transactions, the witness marker and the coinbase's witness. */
    FRAMING_SIZE = 5 + 2 + 2 + HASH_SIZE
};

char *block_serialize(const struct job *job, const uint8_t header[HEADER_SIZE],
                      const uint8_t *extranonce)
{
    const struct block_template *template = template_of(job);
    bool has_witness = template->plan.commitment.size;
    uint8_t *coinbase = memory_copy(job->coinbase, job->coinbase_size);
    memcpy(coinbase + job->extranonce_offset, extranonce, job->extranonce_size);

    size_t capacity = HEADER_SIZE + FRAMING_SIZE + job->coinbase_size;
    struct writer out = {memory_new(capacity), capacity, 0, false};
    writer_put(&out, header, HEADER_SIZE);
    serialize_count(&out, 1 + template->transaction_count);
    writer_put(&out, coinbase, 4);
    if (has_witness)
        writer_number(&out, 2, 0x0100); /* BIP 144's marker and flag */
    writer_put(&out, coinbase + 4, job->coinbase_size - 8);
    if (has_witness) {
        serialize_count(&out, 1); /* the commitment assumes a reserved value of zero */
        serialize_bytes(&out, (const uint8_t[HASH_SIZE]){0}, HASH_SIZE);
    }
    writer_put(&out, coinbase + job->coinbase_size - 4, 4);

    const char *signature = template->recipe.identity.chain->has_block_signature ? "00" : "";
    char *block =
        memory_new(HEX_SIZE(out.size) + strlen(template->transactions) + strlen(signature));
    hex_encode(block, out.bytes, out.size);
    stpcpy(stpcpy(block + 2 * out.size, template->transactions), signature);
    free(out.bytes);
    free(coinbase);
    return block;
}

bool block_summarize(struct block_summary *out, const char *hex)
{
    size_t size = strlen(hex) / 2;
    uint8_t *bytes = memory_new(size);
    bool is_block = size > HEADER_SIZE && hex_decode_exact(bytes, size, hex);
    *out = (struct block_summary){0};
    if (is_block) {
        memcpy(out->header, bytes, HEADER_SIZE);
        struct reader reader = {bytes + HEADER_SIZE, size - HEADER_SIZE, false};
        deserialize_count(&reader);
        struct coinbase coinbase;
        if (coinbase_decode(&coinbase, reader.next, reader.left, &(struct address){0})) {
            out->reward = coinbase.reward;
            /* Version 1 is from before BIP 34. */
            if (bytes_load_le32(bytes) < 2 || !coinbase_height(&out->height, coinbase.script))
                out->height = 0;
        }
    }
    free(bytes);
    return is_block;
}
