/* `hashwarp genesis`: builds and mines the genesis block of a new chain. */
#include "daemon/chain/genesis.h"

#include "common/clock.h"
#include "common/text/hex.h"
#include "common/text/text.h"
#include "common/text/units.h"
#include "daemon/chain/serialize.h"
#include "daemon/commands/search/search.h"
#include "daemon/commands/search/values.h"

#include <inttypes.h>

enum {
    OP_CHECKSIG = 0xac,
    COMPRESSED_KEY_SIZE = 33,
    KEY_SIZE = 65,
    /* Bitcoin Core refuses a block whose time is more than so many seconds ahead of its clock. */
    MAX_FUTURE_TIME = 2 * 3600,
};

#define COIN UINT64_C(100000000)

/* The block that the flags ask for. */
struct request {
    struct genesis genesis;
    uint8_t key[KEY_SIZE], script[GENESIS_MAX_SCRIPT];
    size_t key_size; /* 0 if the script was given whole */
};

/* The message is taken byte for byte, with any spaces around it. */
static bool check_message(const char *message, struct error *error)
{
    if (!message || !*message)
        return error_set(error, "--message TEXT is missing; a headline of the day is usual");
    if (strlen(message) > GENESIS_MAX_MESSAGE)
        return error_set(error, "--message has %zu bytes, and a coinbase has room for only %d",
                         strlen(message), GENESIS_MAX_MESSAGE);
    char printable[2 * GENESIS_MAX_MESSAGE];
    return strcmp(text_copy(printable, sizeof printable, message), message) == 0 ||
           error_set(error, "--message must be one line of UTF-8, without control characters");
}

/* Nobody can spend a genesis block's output, so a key need not lie on the curve. Testnet4's is all
 * zeros. */
static bool read_script(struct request *out, const struct genesis_options *given,
                        struct error *error)
{
    struct writer script = {out->script, sizeof out->script, 0, false};
    if (!given->pubkey == !given->script)
        return error_set(error, "give the block's output with either --pubkey or --script");
    if (given->script && !values_read_bytes(script.bytes, script.capacity, &script.size, "--script",
                                            given->script, error))
        return false;
    if (given->pubkey) {
        if (!values_read_bytes(out->key, KEY_SIZE, &out->key_size, "", given->pubkey, error) ||
            (out->key_size != COMPRESSED_KEY_SIZE && out->key_size != KEY_SIZE))
            return error_set(error, "--pubkey takes a public key of 66 or 130 hexadecimal digits, "
                                    "not an address or a private key");
        serialize_push(&script, out->key, out->key_size);
        writer_number(&script, 1, OP_CHECKSIG);
    }
    out->genesis.script = (struct span){script.bytes, script.size};
    return true;
}

static bool read_bits(uint32_t *out, const char *text, struct error *error)
{
    if (!text)
        return true;
    uint8_t bytes[4];
    size_t size;
    if (!values_read_bytes(bytes, sizeof bytes, &size, "", text, error) || size != sizeof bytes)
        return error_set(
            error, "--bits takes 8 hexadecimal digits, such as 1d00ffff, not \"%.40s\"", text);
    *out = bytes_load_be32(bytes);
    return target_from_bits(&(struct target){0}, *out, error);
}

static bool read_request(struct request *out, const struct options *options, struct error *error)
{
    const struct genesis_options *given = &options->genesis;
    *out = (struct request){.genesis = {.message = given->message,
                                        .reward = 50 * COIN,
                                        .version = 1,
                                        .time = (uint32_t)clock_unix(),
                                        .bits = 0x1d00ffff}};
    struct genesis *genesis = &out->genesis;
    return check_message(given->message, error) && read_script(out, given, error) &&
           read_bits(&genesis->bits, given->bits, error) &&
           values_read_field(&genesis->time, "--time, in seconds since 1970,", given->time,
                             error) &&
           values_read_field(&genesis->nonce, "--nonce", options->nonce, error) &&
           values_read_field(&genesis->version, "--block-version", given->version, error) &&
           values_read_number(&genesis->reward, INT64_MAX,
                              "--reward, in units of which 100000000 make a coin,", given->reward,
                              error);
}

static void print_hex(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
}

/* Before C++17, two question marks in a row may begin a trigraph. */
static void print_string_literal(const char *text)
{
    putchar('"');
    for (const char *at = text; *at; at++) {
        if (*at == '"' || *at == '\\' || (*at == '?' && at > text && at[-1] == '?'))
            putchar('\\');
        putchar(*at);
    }
    putchar('"');
}

/* These lines use only what old and new releases of Bitcoin Core have in common. */
static void print_source(const struct request *request, const char *hash, const char *merkle_root)
{
    const struct genesis *genesis = &request->genesis;
    fputs("const char* genesis_message = ", stdout);
    print_string_literal(genesis->message);
    if (request->key_size) {
        fputs(";\nconst CScript genesis_script = CScript() << ParseHex(\"", stdout);
        print_hex(request->key, request->key_size);
        puts("\") << OP_CHECKSIG;");
    } else {
        fputs(";\nconst std::vector<unsigned char> genesis_bytes = ParseHex(\"", stdout);
        print_hex(genesis->script.bytes, genesis->script.size);
        puts("\");\nconst CScript genesis_script(genesis_bytes.begin(), genesis_bytes.end());");
    }
    printf("genesis = CreateGenesisBlock(genesis_message, genesis_script, %u, %u, 0x%08x, %d, "
           "%" PRIu64 ");\n"
           "consensus.hashGenesisBlock = genesis.GetHash();\n"
           "assert(consensus.hashGenesisBlock.GetHex() == \"%s\");\n"
           "assert(genesis.hashMerkleRoot.GetHex() == \"%s\");\n",
           genesis->time, genesis->nonce, genesis->bits, (int32_t)genesis->version, genesis->reward,
           hash, merkle_root);
}

/* The values are comments, so that the whole output can be pasted into chainparams.cpp. */
static void print_text(const struct request *request, const uint8_t header[HEADER_SIZE])
{
    const struct genesis *genesis = &request->genesis;
    uint8_t digest[HASH_SIZE];
    hash_sha256d(digest, header, HEADER_SIZE);
    char hash[HEX_SIZE(HASH_SIZE)], merkle_root[HEX_SIZE(HASH_SIZE)], date[32];
    hex_encode_hash(hash, digest);
    hex_encode_hash(merkle_root, header + HEADER_MERKLE_ROOT);
    strftime(date, sizeof date, "%F %T UTC", gmtime_r(&(time_t){genesis->time}, &(struct tm){0}));
    struct target target;
    target_from_bits(&target, genesis->bits, &(struct error){""});
    printf("// hash         %s\n"
           "// merkle root  %s\n"
           "// time         %u (%s)\n"
           "// bits         %08x (difficulty %s)\n"
           "// nonce        %u\n"
           "// reward       %" PRIu64 " (%" PRIu64 ".%08" PRIu64 " coins)\n",
           hash, merkle_root, genesis->time, date, genesis->bits,
           units_difficulty(target_difficulty(target.bytes)).text, genesis->nonce, genesis->reward,
           genesis->reward / COIN, genesis->reward % COIN);
    print_source(request, hash, merkle_root);
}

static void print_json(const struct search *search, enum search_outcome outcome,
                       const uint8_t *block, size_t size)
{
    json_t *result = search_to_json(search, outcome);
    char text[HEX_SIZE(GENESIS_MAX_SIZE)];
    if (outcome == SEARCH_FOUND) {
        json_object_set_new(result, "merkle_root",
                            json_string(hex_encode_hash(text, block + HEADER_MERKLE_ROOT)));
        json_object_set_new(result, "block", json_string(hex_encode(text, block, size)));
    }
    command_print_json(result);
}

static enum exit_status mine(struct search *search, struct request *request,
                             const struct options *options)
{
    struct genesis *genesis = &request->genesis;
    uint8_t block[GENESIS_MAX_SIZE];
    size_t size = genesis_serialize(block, genesis);
    enum search_outcome outcome = search_run(search, block, true);
    memcpy(block, search->header, HEADER_SIZE);
    genesis->time = bytes_load_le32(block + HEADER_TIME);
    genesis->nonce = bytes_load_le32(block + HEADER_NONCE);

    if (options->json)
        print_json(search, outcome, block, size);
    if (outcome == SEARCH_EXHAUSTED)
        return command_fail(EXIT_FAILED, "no nonce meets the target, and the time can go no "
                                         "further; give an earlier --time");
    if (outcome != SEARCH_FOUND) {
        char time[16];
        snprintf(time, sizeof time, "%u", genesis->time);
        struct options rest = *options;
        rest.genesis.time = time;
        return search_explain_stop(search, outcome, &command_genesis, rest);
    }
    if (!options->json)
        print_text(request, block);
    double ahead = genesis->time - clock_unix();
    if (ahead > MAX_FUTURE_TIME)
        command_fail(EXIT_DONE,
                     "the block's time is %s ahead; a node accepts it once that is under 2 h",
                     units_duration(ahead).text);
    return EXIT_DONE;
}

static enum exit_status run(const struct options *options)
{
    struct request request;
    struct error error;
    if (!read_request(&request, options, &error))
        return command_fail(EXIT_USAGE, "%s", error.message);
    if (request.genesis.reward > 21000000 * COIN)
        command_fail(EXIT_DONE,
                     "the reward is over 21 million coins, so raise the node's MAX_MONEY");

    struct search search;
    enum exit_status status = search_open(&search, options);
    if (status != EXIT_DONE)
        return status;
    status = mine(&search, &request, options);
    search_close(&search);
    return status;
}

const struct command command_genesis = {
    .name = "genesis",
    .summary = "build and mine the genesis block of a new chain",
    .flags = FLAG_CONFIG | FLAG_DEVICES | FLAG_STATE_DIR | FLAG_JSON | FLAG_SEARCH | FLAG_GENESIS,
    .run = run,
};
