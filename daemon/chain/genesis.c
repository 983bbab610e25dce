#include "daemon/chain/genesis.h"

#include "common/pow/hash.h"
#include "daemon/chain/serialize.h"

static void write_input_script(struct writer *out, const char *message)
{
    /* Every chain pushes Bitcoin's first bits, 486604799, and then 4, whatever its own bits are. */
    static const uint8_t numbers[] = {4, 0xff, 0xff, 0x00, 0x1d, 1, 4};
    uint8_t bytes[sizeof numbers + 2 + GENESIS_MAX_MESSAGE];
    struct writer script = {bytes, sizeof bytes, 0, false};
    writer_put(&script, numbers, sizeof numbers);
    serialize_push(&script, message, strlen(message));
    serialize_bytes(out, script.bytes, script.size);
}

static void write_coinbase(struct writer *out, const struct genesis *genesis)
{
    writer_number(out, 4, 1);          /* version */
    serialize_count(out, 1);           /* inputs */
    writer_number(out, HASH_SIZE, 0);  /* the input spends no transaction */
    writer_number(out, 4, UINT32_MAX); /* and no output */
    write_input_script(out, genesis->message);
    writer_number(out, 4, UINT32_MAX); /* sequence */
    serialize_count(out, 1);           /* outputs */
    writer_number(out, 8, genesis->reward);
    serialize_bytes(out, genesis->script.bytes, genesis->script.size);
    writer_number(out, 4, 0); /* lock time */
}

size_t genesis_serialize(uint8_t out[GENESIS_MAX_SIZE], const struct genesis *genesis)
{
    struct writer block = {out, GENESIS_MAX_SIZE, 0, false};
    writer_number(&block, 4, genesis->version);
    writer_number(&block, HASH_SIZE, 0); /* there is no previous block */
    writer_number(&block, HASH_SIZE, 0); /* room for the merkle root */
    writer_number(&block, 4, genesis->time);
    writer_number(&block, 4, genesis->bits);
    writer_number(&block, 4, genesis->nonce);
    serialize_count(&block, 1);

    size_t coinbase = block.size;
    write_coinbase(&block, genesis);
    hash_sha256d(out + HEADER_MERKLE_ROOT, out + coinbase, block.size - coinbase);
    return block.size;
}
