#include "daemon/chain/template.h"

#include "common/memory.h"
#include "daemon/chain/payees.h"

#include <stdlib.h>
#include <string.h>

/* The version bits in which multi-algorithm and merged-mining chains keep their ids. */
#define VERSION_ID_BITS UINT32_C(0x1fffff00)

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static bool has_item(const json_t *list, const char *word)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *item = json_string_value(json_array_get(list, i));
        if (item && strcmp(item, word) == 0)
            return true;
    }
    return false;
}

static bool number_at(int64_t *out, const json_t *object, const char *key, int64_t least,
                      int64_t most, struct error *error)
{
    const json_t *value = json_object_get(object, key);
    *out = json_integer_value(value);
    return (json_is_integer(value) && *out >= least && *out <= most) ||
           error_set(error, "\"%s\" is missing or out of range", key);
}

static bool read_required(struct coinbase_plan *plan, const json_t *result, struct error *error)
{
    const char *key;
    const json_t *value;
    json_t *extras = json_object_get(result, "coinbaseaux");
    json_object_foreach (extras, key, value) {
        size_t size;
        if (!hex_decode(plan->required + plan->required_size,
                        sizeof plan->required - plan->required_size, &size, text_at(extras, key)))
            return error_set(error, "\"coinbaseaux\" is not hexadecimal, or is too long");
        plan->required_size += size;
    }
    return true;
}

/* Core gives the whole script, and btcd only the hash in it. Core gives it before segwit is active
 * too, when a block must have no witness. btcd lists no rules. */
static bool read_commitment(struct output_script *out, const json_t *result, struct error *error)
{
    static const uint8_t head[] = {OP_RETURN, 4 + HASH_SIZE, 0xaa, 0x21, 0xa9, 0xed};
    const json_t *rules = json_object_get(result, "rules");
    if (json_is_array(rules) && !has_item(rules, "segwit") && !has_item(rules, "!segwit"))
        return true;
    if (!hex_decode(out->bytes, sizeof out->bytes, &out->size,
                    text_at(result, "default_witness_commitment")))
        return error_set(error, "the witness commitment is not a script in hexadecimal");
    if (out->size == HASH_SIZE) {
        memmove(out->bytes + sizeof head, out->bytes, HASH_SIZE);
        memcpy(out->bytes, head, sizeof head);
        out->size += sizeof head;
    }
    return true;
}

static bool build_coinbase(struct block_template *template, const json_t *result,
                           struct error *error)
{
    const struct template_recipe *recipe = &template->recipe;
    struct coinbase_plan *plan = &template->plan;
    int64_t value;
    if (!number_at(&value, result, "coinbasevalue", 0, INT64_MAX, error))
        return false;
    uint32_t version = recipe->identity.chain->coinbase_version;
    plan->version = version ? version : 1;
    memcpy(plan->tag, recipe->tag, sizeof plan->tag);
    plan->payees[plan->payee_count++] = (struct payee){(uint64_t)value, recipe->script};

    struct writer out = {template->coinbase, sizeof template->coinbase, 0, false};
    if (!read_required(plan, result, error) || !read_commitment(&plan->commitment, result, error) ||
        !payees_read(plan, result, error) ||
        !coinbase_build(&out, &template->job.extranonce_offset, plan, (struct span){0}, error))
        return false;
    template->job.coinbase = template->coinbase;
    template->job.coinbase_size = out.size;
    template->job.extranonce_size = COINBASE_EXTRANONCE_SIZE;
    return true;
}

/* The coinbase's path through the tree, whose first leaf it is. `hashes` are used up. */
static void find_branches(struct job *job, uint8_t (*hashes)[HASH_SIZE], size_t count)
{
    for (; count > 1; count = (count + 1) / 2) {
        memcpy(job->branches[job->branch_count++], hashes[1], HASH_SIZE);
        for (size_t i = 2; i < count; i += 2)
            hash_pair(hashes[i / 2], hashes[i], hashes[i + 1 < count ? i + 1 : i]);
    }
}

/* Before segwit a transaction's id was called its hash, and before that it was not given. */
static bool read_id(uint8_t id[HASH_SIZE], const json_t *transaction, const char *data, size_t size)
{
    const char *given = text_at(transaction, *text_at(transaction, "txid") ? "txid" : "hash");
    if (*given)
        return hex_decode_hash(id, given);
    uint8_t *bytes = memory_new(size);
    bool is_read = hex_decode_exact(bytes, size, data);
    hash_sha256d(id, bytes, size);
    free(bytes);
    return is_read;
}

/* BIP 145 leaves the witness commitment to the miner, but nodes supply it. */
static bool has_witness(const json_t *transaction)
{
    const char *id = text_at(transaction, "txid"), *whole = text_at(transaction, "hash");
    return *id && *whole && strcmp(id, whole) != 0;
}

/* Copies the transaction's data to `*end`, which it moves on. */
static bool read_transaction(struct block_template *template, char **end, uint8_t id[HASH_SIZE],
                             const struct template_transaction *transaction)
{
    if (!transaction->digits || transaction->digits % 2)
        return false;
    const char *data = memcpy(*end, transaction->data, transaction->digits); /* a NUL follows */
    *end += transaction->digits;
    template->fees += (double)json_integer_value(json_object_get(transaction->fields, "fee"));
    return read_id(id, transaction->fields, data, transaction->digits / 2);
}

static bool read_transactions(struct block_template *template, const json_t *result,
                              struct template_json json, struct error *error)
{
    if (!template_json_is_list(&json, json_object_get(result, "transactions")))
        return error_set(error, "\"transactions\" is not a list");
    bool forbids_witnesses =
        !template->plan.commitment.size && has_item(json_object_get(result, "rules"), "!segwit");
    size_t count = 0, capacity = 1;
    uint8_t(*ids)[HASH_SIZE] = memory_new(HASH_SIZE);
    char *end = template->transactions;
    bool is_read = true;
    for (struct template_transaction each; is_read && template_json_next(&json, &each);) {
        if (++count == capacity)
            ids = memory_resize(ids, (capacity *= 2) * HASH_SIZE);
        if (forbids_witnesses && has_witness(each.fields))
            is_read = error_set(error, "it has witnesses, but no \"default_witness_commitment\"");
        else if (!read_transaction(template, &end, ids[count], &each))
            is_read = error_set(error, "transaction %zu is malformed", count);
        json_decref(each.fields);
    }
    template->transaction_count = count;
    if (is_read)
        find_branches(&template->job, ids, 1 + count);
    free(ids);
    return is_read;
}

/* BIP 9: a rule marked with "!" changes how a block is built. */
static bool is_beyond_us(const char *rule)
{
    return rule[0] == '!' && strcmp(rule, "!segwit") != 0 && strcmp(rule, "!signet") != 0;
}

static bool refuse_rule(const char *name, struct error *error)
{
    return error_set(error, "it needs the rule \"%.40s\", which hashwarp does not know", name);
}

/* Rolling must not cast votes, or take them back. A rule that is only pending does not change the
 * block yet, but we do not vote for one that we could not follow. */
static bool read_votes(struct block_template *template, const json_t *result, struct error *error)
{
    struct job *job = &template->job;
    uint32_t required = (uint32_t)json_integer_value(json_object_get(result, "vbrequired"));
    uint32_t votes = required;
    const char *rule;
    const json_t *position;
    json_object_foreach (json_object_get(result, "vbavailable"), rule, position) {
        uint32_t bit = UINT32_C(1) << (json_integer_value(position) & 31);
        votes |= bit;
        if (!is_beyond_us(rule))
            continue;
        if (required & bit)
            return refuse_rule(rule + 1, error);
        job->version &= ~bit;
    }
    job->version_mask = HEADER_ROLLING_MASK & ~votes;
    template->has_plain_version =
        job->version >> 29 == 1 && !(job->version & VERSION_ID_BITS & ~votes);
    return true;
}

static bool read_header(struct block_template *template, const json_t *result, struct error *error)
{
    struct job *job = &template->job;
    int64_t version, time, height;
    if (!number_at(&version, result, "version", INT32_MIN, UINT32_MAX, error) ||
        !number_at(&time, result, "curtime", 0, UINT32_MAX, error) ||
        !number_at(&height, result, "height", 1, INT32_MAX, error))
        return false;
    if (!hex_decode_hash(job->previous_hash, text_at(result, "previousblockhash")) ||
        !hex_decode_u32(&job->bits, text_at(result, "bits")))
        return error_set(error, "\"previousblockhash\" or \"bits\" is missing or malformed");
    int64_t earliest = json_integer_value(json_object_get(result, "mintime"));
    job->time = (uint32_t)(earliest > time && earliest <= UINT32_MAX ? earliest : time);
    job->version = (uint32_t)version;
    template->plan.height = (uint32_t)height;

    const struct chain *chain = template->recipe.identity.chain;
    if ((job->version & chain->algorithm_mask) != chain->algorithm_bits)
        return error_set(error, "its version %08x is for another algorithm than SHA-256d",
                         job->version);
    return read_votes(template, result, error) && target_from_bits(&job->target, job->bits, error);
}

/* eCash sets aside a block that misses this target, which eases towards the usual one. */
static bool read_real_time_target(struct job *job, const json_t *result, struct error *error)
{
    const json_t *real_time = json_object_get(result, "rtt");
    uint32_t bits = job->bits;
    if (real_time && !hex_decode_u32(&bits, text_at(real_time, "nexttarget")))
        return error_set(error, "\"rtt\" has no \"nexttarget\" that can be read");
    /* Just after a block it can be so small that its compact form is zero. */
    struct target target;
    struct error unused;
    if (!target_from_bits(&target, bits, &unused))
        target = (struct target){{1}};
    if (target_is_met(&job->target, target.bytes))
        job->target = target;
    return true;
}

static bool check_rules(const json_t *result, struct error *error)
{
    const json_t *rules = json_object_get(result, "rules");
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const char *rule = json_string_value(json_array_get(rules, i));
        if (rule && is_beyond_us(rule))
            return refuse_rule(rule + 1, error);
    }
    return true;
}

static bool read_challenge(struct block_template *template, const json_t *result,
                           struct error *error)
{
    if (!json_object_get(result, "signet_challenge") &&
        !has_item(json_object_get(result, "rules"), "!signet"))
        return true;
    if (!hex_decode(template->challenge, sizeof template->challenge, &template->challenge_size,
                    text_at(result, "signet_challenge")) ||
        !template->challenge_size)
        return error_set(error, "\"signet_challenge\" is missing or is not a script");
    return template->plan.commitment.size ||
           error_set(error, "a signet block needs \"default_witness_commitment\"");
}

/* A node's own coinbase may hold outputs that its chain requires. BIP 23 lets us replace it only
 * where the template says so. */
static bool check_given_coinbase(const json_t *result, struct error *error)
{
    const json_t *changes = json_object_get(result, "mutable");
    return !json_object_get(json_object_get(result, "coinbasetxn"), "data") ||
           has_item(changes, "coinbase") || has_item(changes, "generation") ||
           error_set(error, "its field \"coinbasetxn\" changes a block, and may not be replaced");
}

static bool read_work_id(struct block_template *template, const json_t *result, struct error *error)
{
    const char *id = text_at(result, "workid");
    if (strlen(id) >= TEMPLATE_ID_SIZE)
        return error_set(error, "\"workid\" is over the limit of %d bytes", TEMPLATE_ID_SIZE - 1);
    memcpy(template->work_id, id, strlen(id) + 1);
    return true;
}

struct block_template *template_read(const json_t *result, struct template_json json,
                                     const struct template_recipe *recipe, struct error *error)
{
    struct block_template *template = memory_new(sizeof *template + json.size + 1);
    template->context.references = 1;
    template->job.context = &template->context;
    template->recipe = *recipe;
    template->takes_proposals = has_item(json_object_get(result, "capabilities"), "proposal");
    if (read_work_id(template, result, error) && check_rules(result, error) &&
        check_given_coinbase(result, error) &&
        template_fields_check(template->ignored_field, result, error) &&
        read_header(template, result, error) &&
        read_real_time_target(&template->job, result, error) &&
        build_coinbase(template, result, error) && read_challenge(template, result, error) &&
        read_transactions(template, result, json, error))
        return template;
    error_format(error, "its template cannot be used: %s", error->message);
    free(template);
    return NULL;
}
